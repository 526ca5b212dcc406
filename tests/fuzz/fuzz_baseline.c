// A text file as a baseline and as a policy. A baseline must mean the same after it is saved.
#include "analysis/audit/baseline.h"
#include "analysis/audit/policy.h"
#include "support/fuzz.h"

static void require_same_when_saved(const struct baseline *baseline)
{
    struct error error;
    const char *path = fuzz_path("saved");
    REQUIRE(baseline_save(baseline, path, &error));
    struct baseline *again = baseline_load(path, &error);
    REQUIRE(again && again->facts.count == baseline->facts.count);
    for (struct map_slot *slot = NULL; (slot = map_next(&baseline->facts, slot));)
        REQUIRE(baseline_has(again, slot->pointer) == BASELINE_KNOWN);
    baseline_free(again);
}

static void judge(const struct policy *policy, struct span subject)
{
    for (enum fact_kind kind = 0; kind < FACT_KIND_COUNT; kind++) {
        struct audit_fact fact = {.kind = kind,
                                  .site = span_of("Tricks.ReadThroughEmit<int>"),
                                  .module = span_of("Suspicious"),
                                  .generator = span_of("Reflection.Emit"),
                                  .subject = kind == FACT_GENERATES ? (struct span){0} : subject,
                                  .sha256 = span_of(kind == FACT_BYTES
                                                        ? "0123456789abcdef0123456789abcdef"
                                                          "0123456789abcdef0123456789abcdef"
                                                        : "")};
        struct span reason = {0};
        REQUIRE(policy_judge(policy, &fact, &reason) == POLICY_NONE || reason.size);
        fuzz_touch(reason);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const char *path = fuzz_path("input");
    fuzz_write(path, (struct span){data, size});

    struct error error = {""};
    struct baseline *baseline = baseline_load(path, &error);
    REQUIRE(baseline || strstr(error.message, path));
    if (baseline)
        require_same_when_saved(baseline);
    baseline_free(baseline);

    error.message[0] = '\0';
    struct policy *policy = policy_load(path, &error);
    REQUIRE(policy || strstr(error.message, path));
    if (policy) {
        judge(policy, span_of("System.IO.File.ReadAllText"));
        judge(policy, (struct span){data, size < 200 ? size : 200});
    }
    policy_free(policy);
    return 0;
}
