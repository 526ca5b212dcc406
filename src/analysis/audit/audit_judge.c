#include "analysis/audit/audit_judge.h"

void audit_judge_free(struct audit_judge *judge)
{
    buffer_free(&judge->violations);
    map_free(&judge->reported_as_new);
}

static void add_violation(struct audit_judge *judge, const struct audit_entry *entry,
                          enum audit_rule rule, struct span reason)
{
    struct audit_violation violation = {
        .rule = rule,
        .fact = entry->fact,
        .method = entry->method,
        .detail = entry->detail,
        .reason = reason.size ? reason : span_of(audit_rule_texts[rule].meaning),
        .place = entry->group->place,
        .count = entry->count,
    };
    buffer_append(&judge->violations, &violation, sizeof violation);
}

// Reports a fact that the baseline lacks, once. Every callee of a new site is new too, so such a
// site gets one violation, and not one for each callee.
static void report_as_new(struct audit_judge *judge, const struct audit_entry *entry,
                          enum baseline_match match)
{
    struct audit_fact fact = audit_entry_stable(entry);
    enum audit_rule rule = RULE_NEW_CALLEE;
    if (fact.kind == FACT_BYTES) {
        rule = RULE_NEW_BYTES;
    } else if (match == BASELINE_NEW_SITE) {
        rule = RULE_NEW_SITE;
        fact = entry->group->stable;
    }
    uint64_t key = audit_fact_key(&fact);
    if (map_find(&judge->reported_as_new, key))
        return;
    judge->violations.failed |= !map_insert(&judge->reported_as_new, key);
    add_violation(judge, entry, rule, (struct span){0});
}

// Reflection generates an invoker at a method's second call, unless a garbage collection came
// between the two. So an invoker comes and goes between runs while the call itself is always made,
// and one that breaks no rule is not reported as new.
static bool is_harmless_invoker(const struct audit_entry *entry)
{
    return entry->rule == RULE_NONE && span_is(entry->group->stable.generator, "reflection") &&
           span_starts_with(entry->method, "InvokeStub_");
}

static void judge_entry(struct audit_judge *judge, const struct audit_entry *entry)
{
    struct span reason = {0};
    enum policy_verdict verdict = policy_judge(judge->policy, &entry->fact, &reason);
    if (verdict == POLICY_DENY)
        add_violation(judge, entry, RULE_POLICY_DENY, reason);
    if (verdict != POLICY_NONE || entry->is_incidental)
        return;
    struct audit_fact stable = audit_entry_stable(entry);
    enum baseline_match match =
        judge->baseline ? baseline_has(judge->baseline, &stable) : BASELINE_NEW_SITE;
    struct audit_fact exact = audit_entry_exact(entry);
    if (match == BASELINE_KNOWN ||
        (judge->baseline && baseline_has(judge->baseline, &exact) == BASELINE_KNOWN))
        return;
    if (entry->rule != RULE_NONE)
        add_violation(judge, entry, entry->rule, (struct span){0});
    if (judge->baseline && !is_harmless_invoker(entry))
        report_as_new(judge, entry, match);
}

bool audit_judge_update(struct audit_judge *judge, const struct audit *audit)
{
    for (; judge->entries_judged < audit_entry_count(audit); judge->entries_judged++)
        judge_entry(judge, audit_entry_at(audit, judge->entries_judged));
    unsigned gaps = audit->gaps.found & ~judge->allowed_gaps & ~judge->gaps_judged;
    judge->gaps_judged |= gaps;
    for (unsigned kind = 0; kind < GAP_KIND_COUNT; kind++) {
        struct audit_violation violation = {
            .rule = RULE_MISSING_EVIDENCE,
            .detail = span_of(audit->gaps.details[kind]),
            .reason = span_of(audit_rule_texts[RULE_MISSING_EVIDENCE].meaning),
            .count = 1,
        };
        if (gaps & GAP_BIT(kind))
            buffer_append(&judge->violations, &violation, sizeof violation);
    }
    return !judge->violations.failed;
}

bool audit_learn(const struct audit *audit, struct baseline *baseline)
{
    for (size_t i = 0; i < audit_entry_count(audit); i++) {
        const struct audit_entry *entry = audit_entry_at(audit, i);
        struct audit_fact fact = audit_entry_stable(entry);
        if (!entry->is_incidental && !baseline_add(baseline, &fact))
            return false;
    }
    return true;
}
