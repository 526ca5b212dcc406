#include "analysis/audit/policy_review.h"

#include "analysis/common/text_file.h"

static const struct audit_fact *find_match(const struct policy_rule *rule,
                                           const struct audit *audit, bool is_loose)
{
    for (size_t i = 0; i < audit_entry_count(audit); i++)
        if (policy_rule_applies(rule, &audit_entry_at(audit, i)->fact, is_loose))
            return &audit_entry_at(audit, i)->fact;
    return NULL;
}

static void append_near_miss(const struct policy_rule *rule, const struct audit_fact *fact,
                             struct buffer *notes)
{
    buffer_append_text(notes, " A pattern must match a whole name; the nearest has");
    const char *separator = "";
    for (enum policy_key key = 0; key < POLICY_KEY_COUNT; key++) {
        if (!rule->patterns[key])
            continue;
        struct span text = policy_key_text(key, fact);
        buffer_printf(notes, "%s %s = %.*s", separator, policy_key_names[key], TEXT_QUOTE(text));
        separator = ",";
    }
}

void policy_review(const struct policy *policy, const struct audit *audit, struct buffer *notes)
{
    if (!policy)
        return;
    buffer_append_span(notes, buffer_span(&policy->notes));
    for (const struct policy_rule *rule = policy->rules; rule; rule = rule->next) {
        if (rule->verdict != POLICY_DENY || find_match(rule, audit, false))
            continue;
        buffer_printf(notes, "the rule %.*s on line %zu of the policy matched nothing.",
                      TEXT_QUOTE(rule->heading), rule->line);
        const struct audit_fact *near = find_match(rule, audit, true);
        if (near)
            append_near_miss(rule, near, notes);
        buffer_append_u8(notes, '\0');
    }
}
