// Starts the page.
import { loadData } from "./data.js";
import { byId, fill } from "./dom.js";
import { showFindings, showSites } from "./findings.js";
import { FlameGraph } from "./flame.js";
import { MethodList } from "./methods.js";
import { showOverview, showProcesses } from "./overview.js";
import { showProbes } from "./probes.js";
import { startTheme } from "./theme.js";
import { TimelineView } from "./timeline.js";

/** @param {Data} data */
function showReport(data) {
  const { summary } = data;
  document.querySelector("main")?.removeAttribute("hidden");
  /** @type {MethodList} */
  const methods = new MethodList(data, () => timeline.reset());
  const timeline = new TimelineView(summary, (range) => methods.follow(range));
  /** @param {number} group */
  const listGroup = (group) => {
    timeline.reset();
    methods.listGroup(group);
  };
  showOverview(summary);
  showFindings(data, listGroup);
  new FlameGraph(data);
  showSites(summary, listGroup);
  showProbes(summary);
  showProcesses(summary);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("search")) return;
    event.preventDefault();
    byId("search").focus();
  });
}

startTheme();
try {
  showReport(await loadData());
  byId("loading").remove();
} catch (error) {
  fill(
    byId("loading"),
    `This report cannot be shown (${error}). The file may be damaged, or the browser older than 2023.`,
  );
  throw error;
}
