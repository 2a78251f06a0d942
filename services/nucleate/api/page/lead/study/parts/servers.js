import { list } from "../../../service.js";
import { html } from "../../../ui/preact.js";

export const serversOf = async ({ lab }, kinds) =>
  (await list("/v1/platforms")).filter((one) => one.lab === lab && kinds.includes(one.kind));

export function NoServer({ me, kind }) {
  const remedy =
    me.role === "administrator"
      ? html`Add one under <a href="#/lab">Administration</a>.`
      : "Only an administrator can add one, since texts are sent to it.";
  return html`<p class="note">Your lab has no ${kind} yet. ${remedy}</p>`;
}
