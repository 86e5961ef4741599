import { createServer, type IncomingMessage } from "node:http";
import type { AddressInfo } from "node:net";
import { text } from "node:stream/consumers";
import { onTestFinished } from "vitest";

// GitHub's REST API for one repository, with the replies that docs.github.com/rest describes.

/** `gh` speaks plain HTTP to this host alone, and reaches it through the proxy that it is given. */
const HOST = "github.localhost";
export const REPOSITORY_URL = `http://${HOST}/acme/shop`;
const TOKEN = "dummy";

type Reply = readonly [status: number, body: unknown, link?: string];

/** `headOf` gives the commit that a branch was pushed to, if it was. */
export async function useGitHub(headOf: (branch: string) => string | null) {
  const state = {
    issue: {
      title: "Totals are a cent short",
      body: "total([0.1, 0.2]) is wrong.\r\n## The owner's decisions",
    },
    pull: null as null | { title: string; body: string; head: string; base: string },
    pullState: {
      state: "open",
      merged_at: null as string | null,
      mergeable: null as boolean | null,
    },
    checkRuns: [] as object[],
    annotations: [] as object[],
    statuses: [] as object[],
    reviews: [] as object[],
    comments: [] as object[],
    conversation: [] as object[],
    /** Null for a login that cannot push, and so may not ask. */
    permissions: { ada: "write", bo: "admin" } as Record<string, string> | null,
    log: "",
    requests: [] as string[],
    /** How many of the next requests fail. */
    outages: 0,
  };

  function pull(): object {
    const { head = "", base, ...rest } = state.pull ?? {};
    const ref = head.split(":")[1] ?? "";
    return {
      ...{
        ...rest,
        ...state.pullState,
        number: 8,
        user: { login: "me" },
        html_url: `${REPOSITORY_URL}/pull/8`,
      },
      head: { label: head, ref, sha: headOf(ref) },
      base: { ref: base, repo: { full_name: "acme/shop" } },
    };
  }

  function create(asked: NonNullable<typeof state.pull>): Reply {
    const field = headOf(asked.base)
      ? headOf(asked.head.split(":")[1] ?? "")
        ? null
        : "head"
      : "base";
    if (field)
      return [
        422,
        {
          message: "Validation Failed",
          errors: [{ resource: "PullRequest", field, code: "invalid" }],
        },
      ];
    state.pull = asked;
    return [201, pull()];
  }

  async function answer(request: IncomingMessage, url: URL): Promise<Reply> {
    if (request.headers.authorization !== `token ${TOKEN}`)
      return [401, { message: "Bad credentials" }];
    if (state.outages > 0 && state.outages--) return [502, { message: "Server Error" }];
    const route = `${request.method} ${url.pathname.replace("/repos/acme/shop", "").replace(/[0-9a-f]{40}/, "SHA")}`;
    const routes: Record<string, () => Reply | Promise<Reply>> = {
      "GET ": () => [200, { default_branch: "main" }],
      "GET /issues/7": () => [
        200,
        { ...state.issue, number: 7, state: "open", html_url: `${REPOSITORY_URL}/issues/7` },
      ],
      "GET /issues/8": () => [200, { ...pull(), title: "A fix", pull_request: {} }],
      "POST /pulls": async () => create(JSON.parse(await text(request))),
      "GET /pulls": () =>
        page(
          url,
          state.pull?.head === url.searchParams.get("head")
            ? [{ ...pull(), mergeable: undefined }]
            : [],
        ),
      "GET /pulls/8": () => [200, pull()],
      "GET /pulls/8/reviews": () => page(url, state.reviews),
      "GET /pulls/8/comments": () => page(url, state.comments),
      "GET /commits/SHA/check-runs": () => page(url, state.checkRuns, "check_runs"),
      "GET /commits/SHA/status": () => page(url, state.statuses, "statuses"),
      "GET /check-runs/1/annotations": () => page(url, state.annotations),
      "GET /issues/8/comments": () => page(url, state.conversation),
      "GET /actions/jobs/1/logs": () => [302, "", `http://api.${HOST}/download/log`],
      "GET /download/log": () => [200, state.log],
    };
    const [, login] = /^GET \/collaborators\/(.+)\/permission$/.exec(route) ?? [];
    if (login && !state.permissions)
      return [403, { message: "Must have push access to view collaborator permission." }];
    if (login) return [200, { permission: state.permissions?.[login] ?? "read" }];
    return routes[route]?.() ?? [404, { message: "Not Found" }];
  }

  const server = createServer(async (request, response) => {
    const url = new URL(request.url ?? "", `http://api.${HOST}`);
    state.requests.push(`${request.method} ${url.pathname}${url.search}`);
    const [status, body, link] = await answer(request, url);
    const isText = typeof body === "string";
    response.writeHead(status, {
      "content-type": isText ? "text/plain" : "application/json; charset=utf-8",
      ...(link && { [status === 302 ? "location" : "link"]: link }),
    });
    response.end(isText ? body : JSON.stringify(body));
  });
  await new Promise<void>((listening) => server.listen(0, "127.0.0.1", listening));
  onTestFinished(() => void server.close().closeAllConnections());
  const proxy = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  // With both proxies set, nothing that `gh` sends can leave this machine.
  const env = {
    GH_HOST: HOST,
    GH_TOKEN: TOKEN,
    HTTP_PROXY: proxy,
    HTTPS_PROXY: proxy,
    GH_NO_UPDATE_NOTIFIER: "1",
    DO_NOT_TRACK: "1",
  };
  return Object.assign(state, { env });
}

function page(url: URL, items: readonly object[], key?: string): Reply {
  const size = Math.min(Number(url.searchParams.get("per_page") ?? 30), 100);
  const number = Number(url.searchParams.get("page") ?? 1);
  const shown = items.slice((number - 1) * size, number * size);
  const next = new URL(url);
  next.searchParams.set("page", String(number + 1));
  const link = number * size < items.length ? `<${next}>; rel="next"` : undefined;
  return [200, key ? { total_count: items.length, [key]: shown } : shown, link];
}

export function checkRun(
  id: number,
  name: string,
  conclusion: string | null,
  output: object = {},
): object {
  return {
    ...{ id, name, conclusion, status: conclusion ? "completed" : "in_progress" },
    html_url: `${REPOSITORY_URL}/runs/${id}`,
    output: { title: null, summary: null, text: null, annotations_count: 0, ...output },
  };
}
