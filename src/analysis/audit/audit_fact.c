#include "analysis/audit/audit_fact.h"

const struct audit_rule_text audit_rule_texts[RULE_COUNT] = {
    [RULE_STARTS_PROCESS] = {"starts-process", "Generated code starts a process."},
    [RULE_FILE_ACCESS] = {"file-access", "Generated code touches files."},
    [RULE_NETWORK_ACCESS] = {"network-access", "Generated code uses the network."},
    [RULE_LOADS_ASSEMBLY] = {"loads-assembly", "Generated code loads an assembly."},
    [RULE_LOADS_NATIVE_LIBRARY] = {"loads-native-library",
                                   "Generated code loads a native library."},
    [RULE_RAW_POINTER] = {"raw-pointer", "Code is called through a raw pointer."},
    [RULE_ASSEMBLY_FROM_BYTES] = {"assembly-from-bytes",
                                  "An assembly was loaded from bytes, not from a file."},
    [RULE_POLICY_DENY] = {"policy-deny", "The policy denies this."},
    [RULE_NEW_SITE] = {"new-site", "Code is generated at a site that the baseline lacks."},
    [RULE_NEW_CALLEE] = {"new-callee", "Generated code calls something that the baseline lacks."},
    [RULE_NEW_BYTES] = {"new-bytes", "An assembly was loaded from bytes that the baseline lacks."},
    [RULE_MISSING_EVIDENCE] = {"missing-evidence",
                               "The recording lacks evidence that an audit needs."},
};
