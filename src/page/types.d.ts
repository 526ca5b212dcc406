// The data in the page's packs. src/export/html writes it, mostly in the forms of `--json`.

interface Cost {
  compilations: number;
  jit_ns: number;
  code_bytes: number;
}
interface Place {
  method: string | null;
  file: string | null;
  line: number | null;
  inferred?: true;
  alternatives?: Place[];
}
interface Frame extends Place {
  module: string | null;
  mine?: boolean;
}
interface Stack {
  frames: Frame[];
  truncated: boolean;
}
/** A line of the pack of stacks; null if there is no stack, and false if it was left out. */
type StackLine = number | null | false;

interface Finding {
  kind: string;
  also: string[];
  pid: number;
  site: Place | null;
  caller: Place | null;
  generator: string | null;
  held_by: { root: string; path: string[] } | null;
  memory_bytes: number;
  memory_is_estimate: boolean;
  unit: string;
  evidence: string;
  advice: string;
  jit_ns: number;
  live_code_bytes: number;
  example: number | null;
  group: number | null;
}

interface Site extends Cost {
  pid: number;
  site: Place | null;
  generator: string | null;
  live: number;
  assemblies: number;
  memory_bytes: number;
  memory_is_estimate: boolean;
  cpu_ns: number | null;
  cpu_advice: string | null;
  verdict: string | null;
}

interface Process {
  pid: number;
  command: string[] | null;
  /** The assembly that it started in. Present when the arguments of `command` are left out. */
  entry?: string | null;
  runtime: string | null;
  start_ns: number;
  end_ns: number;
  compilations: number;
  attached: boolean;
  detached: boolean;
  detail_from_ns: number | null;
  orderly_exit: boolean;
  start: { end_ns: number | null; ended_by: string | null } | null;
  warm_up: { is_over: boolean | null; end_ns: number | null } | null;
}

interface Assembly extends Cost {
  name: string | null;
  blocking_ns: number;
  ready_to_run: boolean | null;
}
interface Reason extends Cost {
  reason: string;
  blocking_ns: number;
  can_save_ns: number;
  remedy: string;
  assemblies: Assembly[];
}
interface Explained {
  status: string | null;
  reason: string | null;
  advice: string | null;
}

interface SlowCall {
  duration_ns: number;
  time_ns: number;
  thread: number;
  threw: boolean;
  arguments: { name: string; value: unknown; withheld?: boolean }[];
  stack: Frame[] | null;
}

interface CallNode {
  method: string;
  signature: string | null;
  calls: number | null;
  total_ns: number | null;
  self_ns: number | null;
  status: string | null;
  reason: string | null;
  gaps: string[];
  children: CallNode[];
}

interface Probe extends Explained {
  method: string;
  signature: string | null;
  pid: number;
  state: string;
  calls: number | null;
  throws: number | null;
  total_ns: number | null;
  p50_ns: number | null;
  p99_ns: number | null;
  max_ns: number | null;
  counts_all_calls: boolean | null;
  gaps: string[];
  failures: Explained[];
  notes: string[];
  slow_calls: SlowCall[];
  tree: CallNode | null;
}

interface RejitError extends Explained {
  pid: number;
  time_ns: number;
  method: string | null;
  instantiation: string | null;
}

interface Timeline {
  start_ns: number;
  bucket_ns: number;
  compilations: number[];
  generated_ns: number[];
  ordinary_ns: number[];
  live_change: number[];
  gen0: number[];
  gen1: number[];
  gen2: number[];
}

interface Summary {
  recording: string;
  selection: string;
  version: string;
  with_strings: boolean;
  totals: Cost &
    Record<
      "live_code_bytes" | "blocking_ns" | "dynamic" | "stubs" | "failed" | "unfinished",
      number
    >;
  collections: Record<"gen0" | "gen1" | "gen2", number>;
  findings: Finding[];
  sites: Site[];
  reasons: Reason[] | null;
  cpu: { cpu_ns: number; samples: number } | null;
  /** A frame's caller is an earlier index, and its time includes its callees'. */
  cpu_stacks: (Place & { caller: number | null; cpu_ns: number; generated: boolean })[];
  probes: Probe[];
  rejit_errors: RejitError[];
  processes: Process[];
  assemblies: Assembly[];
  memory: { pid: number; time_ns: number; resident_bytes: number }[];
  warnings: string[];
  /** How many items each of those lists lost to the page's size. */
  omitted: Record<string, number>;
  timeline: Timeline;
  flame: (Cost & { stack: StackLine; group: number })[];
  folded: (Cost & { group: number })[];
}

interface Method {
  id: number;
  pid: number;
  thread: number | null;
  name: string | null;
  signature: string | null;
  module: string | null;
  kind: string;
  status: string;
  tier: string | null;
  background: boolean;
  discarded: boolean;
  address: string | null;
  code_bytes: number | null;
  il_bytes: number | null;
  start_ns: number | null;
  jit_ns: number | null;
  freed_ns: number | null;
  creator: Place | null;
  generator: string | null;
  pattern: string | null;
  reason: string | null;
  /** An index of the sites. One past the last is any other site, and two past is none. */
  group: number;
  creator_stack: StackLine;
  jit_stack: StackLine;
  /** A line of the pack of bodies. */
  body: number | null;
  diagnosis: { offset: number | null; rule: string | null; message: string } | null;
  notes: string[];
}

interface Instruction {
  offset: number;
  op: string;
  operand: string | number | string[] | null;
  signature?: string;
}

interface Clause {
  kind: string;
  try_offset: number;
  try_size: number;
  handler_offset: number;
  handler_size: number;
  catches?: string;
}

interface MethodBody {
  il: Instruction[];
  calls: string[] | null;
  strings: string[] | null;
  locals: string[] | null;
  clauses: Clause[] | null;
  address: string;
  code: [label: number, bytes: string, text: string, target: string | null][];
  cut: number;
}

interface Data {
  summary: Summary;
  methods: Method[];
  stack(line: number): Stack;
  body(line: number): Promise<MethodBody>;
}
interface Span {
  from: number;
  to: number;
}
type Content = Node | string | null | false;

interface Column<Row> {
  title: string;
  /** What it sorts by. */
  value(row: Row): string | number | null;
  show?(row: Row): Content | Content[];
  /** In pixels. Columns without one share the rest. */
  width?: number;
  style?: "number" | "code" | "wrap";
}
