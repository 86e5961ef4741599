import fc from "fast-check";
import { expect, test } from "vitest";
import { secretsAmong } from "../../src/kernel/secret-values";
import { hasSecret, lineMasker, maskSecrets, withoutSecrets } from "../../src/kernel/secrets";
import { variablesIn } from "../../src/machine/secrets";
import { pathShortener } from "../../src/report/report";
import { GITHUB_TOKEN, PRIVATE_KEY, SECRETS, TELLTALE } from "../support/secrets";

test("each known form of secret is masked, and what is around it stays", () => {
  expect(SECRETS.map(([text]) => maskSecrets(text))).toEqual(SECRETS.map(([, masked]) => masked));
});

test("a goal that has the name of a password keeps its id in a reply", () => {
  const machine = { secrets: () => secretsAmong([["DB_PASSWORD", "shop2024"]], []) };
  const reply = { goals: [{ goal_id: "shop2024", objective: "Open shop2024" }] };
  expect(withoutSecrets(reply, machine).goals).toEqual([
    { goal_id: "shop2024", objective: "Open [masked]" },
  ]);
});

test("code and prose that only look the part are left alone", () => {
  const harmless = [
    "const token = await readToken2(user)",
    "token = oauth2.getToken(user)",
    "token: config.oauth2Token",
    "password: string",
    "Use a Bearer token for authentication",
    "GITHUB_TOKEN=$TOKEN_FOR_CI2 npm test",
    "API_KEY=/run/secrets/key1 ./deploy",
    "PGPASSWORD=postgres npm test",
    "psql postgres://postgres:postgres@localhost/app",
    "docker run -u 1000:10000000 --secret id=npmrc2,src=.npmrc app",
    "DB_PASSWORD=testpassword SORT_KEY=created_at PWD=/home/ann/app npm test",
    "API_KEY=process.env.API_KEY SECRET_KEY=os.environ[name] TOKEN=$(cat token)",
    "max_tokens: 100000000",
    "Upgrade sk-learn-pipeline-to-the-second-version-soon",
    "commit 3f786850e387550fdab836ed7e6dc881de23001b",
    "http://localhost:3000/users/@me",
  ];
  expect(harmless.map((text) => maskSecrets(text))).toEqual(harmless);
});

test("a private key is masked when it comes line by line, and later lines are not", () => {
  const lines = `${PRIVATE_KEY}\ndone`.split("\n").map(lineMasker());
  expect(lines.join("\n")).not.toMatch(TELLTALE);
  expect(lines.at(-1)).toBe("done");
});

test("a secret is masked wherever it stands, and masking again changes nothing", () => {
  const text = fc.string({ unit: "binary" });
  fc.assert(
    fc.property(text, fc.constantFrom(...SECRETS), text, (before, [secret], after) => {
      const masked = maskSecrets(`${before}\n${secret}\n${after}`);
      expect(masked).not.toMatch(TELLTALE);
      expect(maskSecrets(masked)).toBe(masked);
    }),
  );
});

test.each(["correcthorsebattery", "$3cretpass9", "'two words'"])(
  "the value %s is masked after a secret's name, whatever its form",
  (value) => {
    const masked = value.startsWith("'") ? "'[masked]'" : "[masked]";
    expect(maskSecrets(`RUN=A_PASS=${value} make`)).toBe(`RUN=A_PASS=${masked} make`);
  },
);

const knownIn = (file: string) => secretsAmong(variablesIn(file), []);

test.each([
  ["DB_PASSWORD=swordfish", "swordfish"],
  ["export DB_PASSWORD = hunter2 # the old one\r\n", "hunter2"],
  ["# STRIPE_KEY=rotated-last-week", "rotated-last-week"],
  ["db_password: tr0ub4dor#3", "tr0ub4dor#3"],
  ['PASSPHRASE="open \\"sesame\\" now"', 'open "sesame" now'],
  ["JWT_SECRET='my-super-secret-key'", "my-super-secret-key"],
  ["MYSQL_PWD=p@ss/wörd", encodeURIComponent("p@ss/wörd")],
  ["DATABASE_URL=postgres://app:sunshine@db/app", "sunshine"],
  ["MAPS=q7Zk29xPw4Lm", "q7Zk29xPw4Lm"],
  ['SIGNING="first9Line8Of7It\nsecond6Line5Of4It"', "second6Line5Of4It"],
  ['BROKEN="never closed\nAPI_TOKEN=lighthouse\nOTHER="x"', "lighthouse"],
])("from the .env file %j, %s is masked on its own", (file, value) => {
  expect(maskSecrets(`It was (${value}).`, knownIn(file))).toBe("It was ([masked]).");
});

test("the harmless values of a .env file stay as they are", () => {
  const file = `DEBUG=true
PORT=3000
USE_AUTH=false
NODE_ENV=development
APP=billing-service
API_URL=http://localhost:3000/api/v2
MODEL=claude-sonnet-4-5-20250929
TOKEN_URL=https://login.example.invalid/oauth2/token
SSH_KEY=~/.ssh/id_ed25519
SORT_KEY=created_at
REDIS_PASSWORD=password
POSTGRES_USER=billing
POSTGRES_PASSWORD=billing
API_KEY=\${OTHER_KEY}
NEXT_PUBLIC_KEY=q7Zk29xPw4Lm`;
  expect(knownIn(file)).toEqual([]);
});

test("a password that is a word is left inside longer words", () => {
  expect(maskSecrets("garden, gardener", knownIn("DB_PASS=garden"))).toBe("[masked], gardener");
});

test("a file has a secret only if that is beyond doubt", () => {
  const known = knownIn("A_KEY=q7Zk29xPw4Lm\nB_PASS=garden\nC_PASS=testpassword123");
  const sure = [GITHUB_TOKEN, PRIVATE_KEY, 'connect("q7Zk29xPw4Lm")'];
  const unsure = [
    'const password = "hunter2hunter2"',
    "garden testpassword123",
    `gh${"p"}_${"x".repeat(36)} AK${"IA"}IOSFODNN7EXAMPLE`,
    PRIVATE_KEY.replace(/\n.*\n/s, "\n...\n"),
  ];
  expect([...sure, ...unsure].filter((text) => hasSecret(text, known))).toEqual(sure);
});

test("home paths are shortened, whichever machine they come from", () => {
  const shortened = {
    "/data/ann/app/src/a.ts": "./src/a.ts",
    "/data/ann/.ssh and /data/anne": "~/.ssh and /data/anne",
    "at /home/bob/x.js, /Users/cy/y.js or /root/z": "at ~/x.js, ~/y.js or ~/z",
    "C:\\Users\\Di Lee\\app": "~\\app",
    "src/home/page.tsx": "src/home/page.tsx",
  };
  expect(Object.keys(shortened).map(pathShortener("/data/ann/app", "/data/ann"))).toEqual(
    Object.values(shortened),
  );
});
