// Starts the page.
import { loadData, whyUnreadable } from "./data.js";
import { startDetail } from "./detail.js";
import { byId, fill } from "./dom.js";
import { showFindings, showSites } from "./findings.js";
import { FlameGraph } from "./flame.js";
import { MethodList } from "./methods.js";
import { showOverview, showProcesses } from "./overview.js";
import { showProbes } from "./probes.js";
import { showStart } from "./start.js";
import { startTheme } from "./theme.js";
import { TimelineView } from "./timeline.js";
import { scrollToView, startView, viewed } from "./view.js";

/** @param {Data} data */
function showReport(data) {
  const { summary } = data;
  byId("loading").remove();
  for (const part of document.querySelectorAll("nav, main")) part.removeAttribute("hidden");
  startView();
  showOverview(summary);
  showFindings(data);
  new TimelineView(summary);
  new FlameGraph(data);
  showSites(summary);
  new MethodList(data);
  showStart(summary);
  showProbes(summary);
  showProcesses(summary);
  scrollToView();
  startDetail(data);
  addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === byId("search") || viewed("method")) return;
    event.preventDefault();
    byId("search").focus();
  });
}

const obstacle = whyUnreadable();
const loaded = obstacle ? null : await loadData().catch(() => null);
startTheme();
if (loaded) showReport(loaded);
else
  fill(
    byId("loading"),
    obstacle ??
      "This file is damaged. Copy it again, or make it anew with jitledger report --html.",
  );
