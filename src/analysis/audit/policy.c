#include "analysis/audit/policy.h"

#include "analysis/audit/audit_rules.h"
#include "analysis/audit/policy_spellings.h"
#include "analysis/common/text_file.h"

#include <ini.h>
#include <stdlib.h>

enum {
    MAX_MIB = 1,
    MAX_LINE_BYTES = 1000,
    LINE_END_BYTES = 3, // inih keeps room for CR, LF and a terminator
};

// Debian's inih takes its limit on the length of a line from this variable. Other builds of inih
// lack the variable, and keep their own limit.
extern int ini_max_line __attribute__((weak)); // NOLINT(readability-redundant-declaration)

struct parser {
    struct text_file file;
    struct policy *policy;
    struct policy_rule *rule; // the rule that is being read
    bool awaits_key;          // inih was given a line, and has not yet reported its key
    bool failed;
    struct error *error;
};

// Sets `kept` to a copy, owned by the policy, of `prefix` followed by `text`.
static bool keep_joined(struct parser *parser, struct span *kept, const char *prefix,
                        struct span text)
{
    struct buffer joined = {0};
    buffer_append_text(&joined, prefix);
    buffer_append_span(&joined, text);
    *kept = arena_copy(&parser->policy->arena, buffer_span(&joined));
    bool ok = kept->data && !joined.failed;
    buffer_free(&joined);
    return ok || error_out_of_memory(parser->error);
}

static bool end_rule(struct parser *parser)
{
    struct policy_rule *rule = parser->rule;
    if (!rule)
        return true;
    for (enum policy_key key = 0; key < POLICY_KEY_COUNT; key++)
        if (rule->patterns[key])
            return rule->reason.size ||
                   keep_joined(parser, &rule->reason, "The policy's rule ", parser->rule->heading);
    parser->file.line = rule->line;
    return text_file_fail(&parser->file, parser->error,
                          "the rule %.*s is empty. Give it a site, generator, callee, module or "
                          "hash; 'site = *' matches everything.",
                          TEXT_QUOTE(parser->rule->heading));
}

static bool begin_rule(struct parser *parser, struct span line)
{
    if (!end_rule(parser))
        return false;
    struct span rest = {line.data + 1, line.size - 1};
    struct span inside = text_trim(span_take_until(&rest, ']'));
    struct span comment = text_trim(rest);
    if (!rest.data || (comment.size && comment.data[0] != '#' && comment.data[0] != ';'))
        return text_file_fail(
            &parser->file, parser->error,
            "'%.*s' is not a section. Write [deny NAME] or [allow NAME] on a line of its own.",
            TEXT_QUOTE(line));
    struct span verb = text_take_word(&inside);
    bool denies = text_is_word(verb, "deny");
    if (!denies && !text_is_word(verb, "allow"))
        return text_file_fail(&parser->file, parser->error,
                              "unknown section '%.*s'. Write [deny NAME] or [allow NAME].",
                              TEXT_QUOTE(verb));

    struct policy_rule *rule = arena_allocate(&parser->policy->arena, sizeof *rule);
    if (!rule)
        return error_out_of_memory(parser->error);
    rule->verdict = denies ? POLICY_DENY : POLICY_ALLOW;
    *(parser->rule ? &parser->rule->next : &parser->policy->rules) = rule;
    parser->rule = rule;
    rule->line = parser->file.line;
    return keep_joined(parser, &rule->heading, "", (struct span){line.data, line.size - rest.size});
}

static struct span unquoted(struct span value)
{
    if (value.size >= 2 && (value.data[0] == '"' || value.data[0] == '\'') &&
        memchr(value.data + 1, value.data[0], value.size - 1) == value.data + value.size - 1)
        return text_trim((struct span){value.data + 1, value.size - 2});
    return value;
}

// Returns why the glob can never match a SHA-256, with the remedy, or NULL.
static const char *hash_fault(struct span glob)
{
    bool has_star = false;
    for (size_t i = 0; i < glob.size; i++) {
        has_star |= glob.data[i] == '*';
        if (!strchr("0123456789abcdefABCDEF*?", glob.data[i]))
            return "is not hexadecimal. Write the SHA-256 as sha256sum prints it";
    }
    if (has_star ? glob.size > 65 : glob.size != 64)
        return "is not 64 digits long. Write the whole SHA-256, or its start and a *";
    return NULL;
}

// Whether the glob names one of the few overloads that the audit tells apart, such as
// System.IO.StreamReader..ctor(string).
static bool is_named_overload(struct span glob)
{
    struct span rest = glob;
    struct buffer callee = {0};
    buffer_append_span(&callee, span_take_until(&rest, '('));
    (void)audit_rule_for_callee(&callee, span_of("(string)"));
    bool is_named = rest.size && span_equals(buffer_span(&callee), glob);
    buffer_free(&callee);
    return is_named;
}

// Returns why the glob can never match a name, with the remedy, or NULL. Such a glob is refused,
// because it would switch a deny off unnoticed.
static const char *name_fault(enum policy_key key, struct span glob)
{
    // The audit's own words, such as "(unknown)" and "(calli unmanaged)", are not names of methods.
    bool is_method = (key == KEY_SITE || key == KEY_CALLEE) && glob.data[0] != '(';
    int depth = 0;
    for (size_t i = 0; i < glob.size; i++) {
        uint8_t byte = glob.data[i];
        depth += (byte == '<' || byte == '[') - (byte == '>' || byte == ']');
        struct span rest = {glob.data + i, glob.size - i};
        // E2 80 9C is a curly quotation mark, and EF BC and EF BD start the full-width letters.
        if (byte == '"' || byte == '\'' || span_starts_with(rest, "\xE2\x80\x9C"))
            return "has a stray quotation mark. Write one pattern, without quotes";
        if (byte == '\\' || byte == '=')
            return "holds \\ or =. Write one pattern to a line, with * and ? as its only wildcards";
        if (span_starts_with(rest, "\xEF\xBC") || span_starts_with(rest, "\xEF\xBD"))
            return "has full-width letters. Type them in ASCII, or write ? for each";
        if (byte == '.' && rest.size == 1)
            return "ends with a dot. Remove it, or add a *";
        if (depth > 0)
            continue;
        if (byte == ',' || byte == ';' || (byte == ' ' && is_method))
            return "looks like a list. Repeat the key for each alternative";
        if (byte == '(' && is_method && !is_named_overload(glob))
            return "has a signature. Write the method's name alone";
    }
    return NULL;
}

static bool add_glob(struct parser *parser, struct policy_pattern **list, struct span glob)
{
    struct policy_pattern *pattern = arena_allocate(&parser->policy->arena, sizeof *pattern);
    if (!pattern)
        return error_out_of_memory(parser->error);
    pattern->next = *list;
    *list = pattern;
    return keep_joined(parser, &pattern->glob, "", glob);
}

// Adds a note if the value can never match. That is not an error, because a policy that an earlier
// release accepted must still load.
static void review_deny(struct parser *parser, enum policy_key key, struct span value)
{
    const char *fault = policy_spelling_fault(value);
    if (!fault)
        return;
    struct error note;
    (void)text_file_fail(&parser->file, &note, "the %s '%.*s' can never match: it %s.",
                         policy_key_names[key], TEXT_QUOTE(value), fault);
    buffer_append(&parser->policy->notes, note.message, strlen(note.message) + 1);
}

static bool add_deny(struct parser *parser, enum policy_key key, struct span value)
{
    review_deny(parser, key, value);
    struct buffer globs = {0};
    struct buffer loose = {0};
    policy_spellings_list(key, value, &globs);
    buffer_printf(&loose, "*%.*s*", (int)value.size, (const char *)value.data);
    bool ok = !globs.failed && !loose.failed && !parser->policy->notes.failed
                  ? add_glob(parser, &parser->rule->loose_patterns[key], buffer_span(&loose))
                  : error_out_of_memory(parser->error);
    for (struct span rest = buffer_span(&globs); ok && rest.size;)
        ok = add_glob(parser, &parser->rule->patterns[key], span_take_until(&rest, '\0'));
    buffer_free(&globs);
    buffer_free(&loose);
    return ok;
}

static bool add_pattern(struct parser *parser, enum policy_key key, struct span value)
{
    struct span glob = unquoted(text_without_comment(value));
    if (!glob.size)
        return text_file_fail(&parser->file, parser->error,
                              "%s has no value. Give it a pattern, or remove the line.",
                              policy_key_names[key]);
    const char *fault = key == KEY_HASH ? hash_fault(glob) : name_fault(key, glob);
    if (fault)
        return text_file_fail(&parser->file, parser->error, "the %s '%.*s' %s.",
                              policy_key_names[key], TEXT_QUOTE(glob), fault);
    bool is_added = parser->rule->verdict == POLICY_DENY
                        ? add_deny(parser, key, glob)
                        : add_glob(parser, &parser->rule->patterns[key],
                                   key == KEY_MODULE ? policy_module_name(glob) : glob);
    if (!is_added)
        return false;
    if (parser->rule->patterns[KEY_CALLEE] && parser->rule->patterns[KEY_HASH])
        return text_file_fail(&parser->file, parser->error,
                              "nothing has both a callee and a hash. Make two rules of this one.");
    return true;
}

static bool add_reason(struct parser *parser, struct span value)
{
    if (parser->rule->reason.size)
        return text_file_fail(
            &parser->file, parser->error,
            "the rule %.*s has a reason already. Join the two, or start a new rule.",
            TEXT_QUOTE(parser->rule->heading));
    return keep_joined(parser, &parser->rule->reason, "", unquoted(value));
}

static bool add_key(struct parser *parser, struct span name, struct span value)
{
    if (!parser->rule)
        return text_file_fail(
            &parser->file, parser->error,
            "'%.*s' is outside any rule. Put [deny NAME] or [allow NAME] above it.",
            TEXT_QUOTE(name));
    if (text_is_word(name, "reason"))
        return add_reason(parser, value);
    for (enum policy_key key = 0; key < POLICY_KEY_COUNT; key++)
        if (text_is_word(name, policy_key_names[key]))
            return add_pattern(parser, key, value);
    return text_file_fail(
        &parser->file, parser->error,
        "unknown key '%.*s'. Use site, generator, callee, module, hash or reason.",
        TEXT_QUOTE(name));
}

static int on_key(void *context, UNUSED const char *section, const char *name, const char *value)
{
    struct parser *parser = context;
    parser->awaits_key = false;
    parser->failed = !add_key(parser, text_trim(span_of(name)), text_trim(span_of(value)));
    return !parser->failed;
}

// Gives inih its next line. Section headings are handled here, because inih cuts their names short
// and does not report empty sections. Lines are trimmed, so that inih does not take an indented
// line for a continuation.
static char *next_line(char *out, int capacity, void *context)
{
    struct parser *parser = context;
    size_t limit = (size_t)capacity - LINE_END_BYTES;
    struct span line;
    while (!parser->failed && !parser->awaits_key && text_file_next(&parser->file, &line)) {
        if (line.size > limit) {
            parser->failed = !text_file_fail(
                &parser->file, parser->error,
                "the line is longer than %zu bytes. Shorten it; * stands for any text.", limit);
        } else if (line.data[0] == '[') {
            parser->failed = !begin_rule(parser, line);
        } else {
            memcpy(out, line.data, line.size);
            out[line.size] = '\0';
            parser->awaits_key = true;
            return out;
        }
    }
    return NULL;
}

static bool parse(struct parser *parser)
{
    if (&ini_max_line)
        ini_max_line = MAX_LINE_BYTES + LINE_END_BYTES;
    if (ini_parse_stream(next_line, parser, on_key, parser) < 0)
        return error_out_of_memory(parser->error);
    if (parser->awaits_key)
        return text_file_fail(
            &parser->file, parser->error,
            "expected KEY = VALUE, [deny NAME] or [allow NAME]. Start a comment with #.");
    if (!parser->failed && !parser->rule)
        return error_set(
            parser->error,
            "the policy %s has no rules. Add [deny NAME] or [allow NAME], or leave out --policy.",
            parser->file.path);
    return !parser->failed && end_rule(parser);
}

struct policy *policy_load(const char *path, struct error *error)
{
    struct parser parser = {.policy = calloc(1, sizeof(struct policy)), .error = error};
    if (!parser.policy) {
        error_out_of_memory(error);
        return NULL;
    }
    bool ok = text_file_open(&parser.file, path, "policy", MAX_MIB, error) && parse(&parser);
    text_file_close(&parser.file);
    if (ok)
        return parser.policy;
    policy_free(parser.policy);
    return NULL;
}

void policy_free(struct policy *policy)
{
    if (!policy)
        return;
    arena_free(&policy->arena);
    buffer_free(&policy->notes);
    free(policy);
}

enum policy_verdict policy_judge(const struct policy *policy, const struct audit_fact *fact,
                                 struct span *reason)
{
    enum policy_verdict verdict = POLICY_NONE;
    for (const struct policy_rule *rule = policy ? policy->rules : NULL; rule; rule = rule->next) {
        if (rule->verdict > verdict && policy_rule_applies(rule, fact, false)) {
            verdict = rule->verdict;
            *reason = rule->reason;
        }
    }
    return verdict;
}
