// The public API, as any front end would call it.

export class Unreachable extends Error {
  message =
    "Nucleate cannot be reached. Check that it is running and that you are connected, then try again.";
}

// A tab keeps its own token, so that a lead can try a coder's link. Only a lead's outlasts the tab.
export const session = {
  get token() {
    return sessionStorage.token ?? localStorage.token;
  },
  open(token) {
    sessionStorage.token = token;
  },
  // Once a coder has used this browser, a new tab must not fall back on the lead's token.
  signedIn(role) {
    const isNew = sessionStorage.confirmed !== this.token;
    sessionStorage.confirmed = sessionStorage.token = this.token;
    if (role === "coder") localStorage.removeItem("token");
    else if (isNew) localStorage.token = this.token;
  },
  close() {
    if (localStorage.token === this.token) localStorage.removeItem("token");
    sessionStorage.token = "";
  },
};

export async function send(method, path, body, { key = crypto.randomUUID(), keepalive } = {}) {
  const isJson = body !== undefined && !(body instanceof FormData);
  const headers = { Authorization: `Bearer ${session.token}`, "Idempotency-Key": key };
  if (isJson) headers["Content-Type"] = "application/json";
  const request = { method, headers, keepalive, body: isJson ? JSON.stringify(body) : body };
  const response = await fetch(path, request).catch(() => null);
  if (response?.ok) return response;
  const problem = await response?.json().catch(() => null);
  throw problem?.detail ? failure(problem) : new Unreachable();
}

export const failure = ({ detail, status, cause }) =>
  Object.assign(new Error(detail), { status, reason: cause });

// `report` is told of the job while it goes on, and may throw to stop the waiting.
export async function finish(started, report = () => {}) {
  let job = started;
  while (job.state === "queued" || job.state === "running") {
    report(job);
    job = await get(`/v1/jobs/${job.id}?wait=1`);
  }
  if (job.state !== "done") throw failure(job.error);
  return job;
}

async function answer(method, path, body, report) {
  const response = await send(method, path, body);
  if (response.status !== 202) return response;
  const job = await finish(await response.json(), report);
  return answer("GET", method === "GET" ? path : job.result_url, undefined, report);
}

export const get = async (path, report) => (await answer("GET", path, undefined, report)).json();
export const post = async (path, body = {}, report = undefined) =>
  (await answer("POST", path, body, report)).json();
export const put = async (path, body) => (await send("PUT", path, body)).json();
export const remove = (path) => send("DELETE", path);
export const startJob = async (path, body) => (await send("POST", path, body)).json();
export const list = async (path, limit = 10_000) => (await get(withQuery(path, { limit }))).items;

// What is empty is left out.
export function withQuery(path, values) {
  const given = new URLSearchParams(Object.entries(values).filter(([, value]) => value));
  return `${path}${path.includes("?") ? "&" : "?"}${given}`;
}

export async function download(path, filename, report, body) {
  saveAs(await (await answer(body ? "POST" : "GET", path, body, report)).blob(), filename);
}

export function saveAs(blob, filename) {
  const href = URL.createObjectURL(blob);
  Object.assign(document.createElement("a"), { href, download: filename }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
