// Long work, which goes on when its view is left.

import { finish, get, post } from "../service.js";
import { useDraft } from "./drafts.js";
import { Button } from "./forms.js";
import { Problem } from "./layout.js";
import { Changes, useLoad, Waiting } from "./loading.js";
import { html, useContext } from "./preact.js";

export const CancelButton = ({ job }) =>
  html`<${Button} kind="plain" action=${() => post(`/v1/jobs/${job.id}/cancel`)}>Cancel<//>`;

// Gives a function that takes a job, and what shows it until its outcome has been read.
export function useJob(name, tell) {
  const [id, setId] = useDraft(`job ${name}`);
  const forget = () => setId(undefined);
  const shown = id && html`<${Followed} key=${id} id=${id} tell=${tell} forget=${forget} />`;
  return [(job) => setId(job.id), shown];
}

function Followed({ id, tell, forget }) {
  const { refresh } = useContext(Changes);
  const { data, error, job, retry } = useLoad(async (report) => {
    const ended = await finish(await get(`/v1/jobs/${id}`), report);
    refresh();
    return get(ended.result_url);
  });
  if (!data && !error) {
    return html`<${Waiting} job=${job} />${job && html`<p><${CancelButton} job=${job} /></p>`}`;
  }
  return html`
    <${Problem} error=${error} retry=${error && !error.status && retry} />
    ${data && html`<p class="done" role="status">${tell(data)}</p>`}
    <p><button type="button" class="plain" onClick=${forget}>Dismiss</button></p>`;
}
