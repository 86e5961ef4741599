/** Works each answer out once. Nothing is forgotten, so it is for keys of which there are few. */
export function memoized<Value, Key = string>(compute: (key: Key) => Value): (key: Key) => Value {
  const answers = new Map<Key, Value>();
  return (key) => {
    const answer = answers.get(key) ?? compute(key);
    answers.set(key, answer);
    return answer;
  };
}
