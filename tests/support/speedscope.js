// Prints as JSON what speedscope's importer makes of a file. Usage: node speedscope.js PACKAGE FILE
"use strict";
const fs = require("fs");
const path = require("path");
const vm = require("vm");

// The package holds only the page's bundle, so that is run up to where it loads the importer.
function loadImporter(folder) {
  const name = fs.readdirSync(folder).find((file) => /^speedscope-.*\.js$/.test(file));
  const bundle = fs.readFileSync(path.join(folder, name), "utf8");
  const exported = bundle.match(/\((\w+),\{importFromFileSystemDirectoryEntry:/)[1];
  const loading = new RegExp(`var \\w+=(Promise\\.resolve\\(\\)\\.then\\(\\(\\)=>\\(\\w+\\(\\),${exported}\\)\\));`);
  const window = {
    location: { hash: "", protocol: "file:" },
    matchMedia: () => ({ addEventListener() {} }),
    addEventListener() {},
    localStorage: {},
    navigator: { userAgent: "" },
    console: { log() {}, warn: console.error, error: console.error },
    TextDecoder,
    TextEncoder,
  };
  window.window = window.self = window;
  return vm.runInNewContext(bundle.replace(loading, "return $1;"), window);
}

// Each call, with the names from the root down to it.
function callsOf(profile) {
  const calls = [];
  const open = [];
  profile.forEachCall(
    (node, start) => open.push({ name: node.frame.name, start, inside: 0 }),
    (node, end) => {
      const stack = open.map((call) => call.name);
      const { start, inside } = open.pop();
      if (open.length) open.at(-1).inside += end - start;
      calls.push({ stack, total: end - start, own: end - start - inside });
    },
  );
  return calls;
}

async function main(folder, file) {
  const importer = await loadImporter(path.join(folder, "dist", "release"));
  const text = fs.readFileSync(file, "utf8");
  const group = await importer.importProfileGroupFromText(path.basename(file), text);
  const profiles = group.profiles.map((one) => ({ name: one.getName(), calls: callsOf(one) }));
  process.stdout.write(JSON.stringify(profiles));
}

// An uncaught error would print the whole bundle, which is one line.
main(...process.argv.slice(2)).catch((error) => {
  console.error(error.message);
  process.exitCode = 1;
});
