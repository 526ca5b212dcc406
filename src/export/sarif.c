#include "export/sarif.h"

#include "base/hash.h"
#include "base/text.h"
#include "view/emit.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <unistd.h>

#define SCHEMA \
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"
#define ROOT_ID "%SRCROOT%"

static json_t *object_of(const char *key, json_t *value)
{
    json_t *object = json_object();
    emit_field(object, key, value);
    return object;
}

static json_t *array_of(json_t *value)
{
    json_t *array = json_array();
    emit_item(array, value);
    return array;
}

static void append_uri_path(struct buffer *out, struct span path)
{
    for (size_t i = 0; i < path.size; i++) {
        uint8_t byte = path.data[i] == '\\' ? '/' : path.data[i];
        bool is_letter = (byte | 0x20) >= 'a' && (byte | 0x20) <= 'z';
        if (is_letter || (byte && strchr("0123456789-._~/", byte)))
            buffer_append_u8(out, byte);
        else
            buffer_printf(out, "%%%02X", byte);
    }
}

static bool take_prefix(struct span *path, const char *prefix)
{
    if (!span_starts_with(*path, prefix))
        return false;
    *path = (struct span){path->data + strlen(prefix), path->size - strlen(prefix)};
    return true;
}

// Takes a numbered source root such as "/_1/" off the path, and gives its number. For any other
// path it gives an empty span.
static struct span take_further_root(struct span *path)
{
    struct span rest = *path;
    if (!take_prefix(&rest, "/_"))
        return (struct span){0};
    struct span number = span_take_until(&rest, '/');
    for (size_t i = 0; i < number.size; i++)
        if (!isdigit(number.data[i]))
            return (struct span){0};
    if (!number.size || !rest.size)
        return (struct span){0};
    *path = rest;
    return number;
}

// The PDB does not say where a numbered source root lay. Mostly it is the folder of NuGet's
// packages. If the build knew of no source control it is the repository, which shows in that the
// file exists below the working folder.
static json_t *base_of(struct span further_root, struct span file)
{
    struct buffer path = {0};
    buffer_append_span(&path, file);
    bool is_in_repository = !further_root.size || access(buffer_text(&path), F_OK) == 0;
    buffer_free(&path);
    return is_in_repository ? json_string(ROOT_ID)
                            : json_sprintf("%%SRCROOT_%.*s%%", (int)further_root.size,
                                           (const char *)further_root.data);
}

// `root` is the working folder, with a slash at its end.
static json_t *artifact_location(struct span file, const char *root)
{
    // A build with ContinuousIntegrationBuild calls its first source root "/_/", and numbers the
    // rest.
    struct span further_root = take_further_root(&file);
    if (!further_root.size && !take_prefix(&file, "/_/"))
        take_prefix(&file, root);
    bool has_drive =
        file.size > 2 && file.data[1] == ':' && (file.data[2] == '\\' || file.data[2] == '/');
    bool is_absolute = has_drive || span_starts_with(file, "/");
    struct buffer uri = {0};
    if (is_absolute)
        buffer_append_text(&uri, has_drive ? "file:///" : "file://");
    if (has_drive) {
        append_uri_path(&uri, span_take_until(&file, ':'));
        buffer_append_u8(&uri, ':');
    }
    append_uri_path(&uri, file);
    json_t *location = object_of("uri", emit_taken_text(&uri));
    if (!is_absolute)
        emit_field(location, "uriBaseId", base_of(further_root, file));
    return location;
}

// Code scanning refuses a result without a file, so the module or the recording stands in for one.
static json_t *location_of(const struct audit_violation *violation, const char *root)
{
    const struct audit_fact *fact = &violation->fact;
    struct span stand_in = fact->module.size ? fact->module : span_of("recording");
    struct span file = violation->place.file.size ? violation->place.file : stand_in;
    json_t *physical = object_of("artifactLocation", artifact_location(file, root));
    if (violation->place.file.size && violation->place.line)
        emit_field(physical, "region", object_of("startLine", emit_number(violation->place.line)));
    json_t *location = object_of("physicalLocation", physical);
    if (fact->site.size) {
        json_t *logical = object_of("fullyQualifiedName", emit_text(fact->site));
        emit_field(logical, "kind", json_string("function"));
        emit_field(location, "logicalLocations", array_of(logical));
    }
    return location;
}

// In a SARIF message, brackets make a link and braces a placeholder, so both are escaped.
static void append_literal(struct buffer *out, struct span text)
{
    struct buffer safe = {0};
    text_append_safe(&safe, text);
    for (size_t i = 0; i < safe.size; i++) {
        uint8_t byte = safe.data[i];
        if (byte == '[' || byte == ']' || byte == '\\')
            buffer_append_u8(out, '\\');
        if (byte == '{' || byte == '}')
            buffer_append_u8(out, byte);
        buffer_append_u8(out, byte);
    }
    out->failed |= safe.failed;
    buffer_free(&safe);
}

static json_t *message_of(const struct audit_violation *violation)
{
    struct buffer text = {0}, doubt = {0};
    append_literal(&text, violation->fact.site);
    source_frame_append_doubt(&violation->place, &doubt);
    append_literal(&text, buffer_span(&doubt));
    text.failed |= doubt.failed;
    buffer_free(&doubt);
    if (violation->fact.site.size && violation->detail.size)
        buffer_append_text(&text, ": ");
    append_literal(&text, violation->detail);
    if (text.size)
        buffer_append_text(&text, text.data[text.size - 1] == '.' ? " " : ". ");
    append_literal(&text, violation->reason);
    return object_of("text", emit_taken_text(&text));
}

// A fingerprint is made of the fact alone, so that an alert stays the same when lines move or
// methods are renumbered.
static json_t *fingerprints_of(const struct audit_violation *violation)
{
    const struct audit_fact *fact = &violation->fact;
    struct span gap = violation->rule == RULE_MISSING_EVIDENCE ? violation->detail : span_of("");
    const struct span parts[] = {span_of(audit_rule_texts[violation->rule].name),
                                 fact->site,
                                 fact->module,
                                 fact->generator,
                                 fact->subject,
                                 fact->sha256,
                                 span_take_until(&gap, ':')};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        hash = hash_bytes(parts[i], hash);
    json_t *fingerprints = object_of("jitledgerFact/v1", json_sprintf("%016" PRIx64, hash));
    // GitHub's code scanning reads no other key. What follows the colon tells equal hashes apart.
    emit_field(fingerprints, "primaryLocationLineHash", json_sprintf("%016" PRIx64 ":1", hash));
    return fingerprints;
}

static json_t *result_of(const struct audit_violation *violation, const char *root)
{
    json_t *result = object_of("ruleId", json_string(audit_rule_texts[violation->rule].name));
    emit_field(result, "ruleIndex", emit_number(violation->rule));
    emit_field(result, "level", json_string("error"));
    emit_field(result, "message", message_of(violation));
    emit_field(result, "locations", array_of(location_of(violation, root)));
    emit_field(result, "partialFingerprints", fingerprints_of(violation));
    if (violation->count)
        emit_field(result, "occurrenceCount", emit_number(violation->count));
    json_t *properties = object_of("generator", emit_text_or_null(violation->fact.generator));
    emit_field(properties, "method", emit_text_or_null(violation->method));
    emit_field(result, "properties", properties);
    return result;
}

static json_t *driver(void)
{
    json_t *rules = json_array();
    for (size_t i = 0; i < RULE_COUNT; i++) {
        const struct audit_rule_text *text = &audit_rule_texts[i];
        json_t *rule = object_of("id", json_string(text->name));
        emit_field(rule, "shortDescription", object_of("text", json_string(text->meaning)));
        emit_field(rule, "fullDescription", object_of("text", json_string(text->meaning)));
        const char *help =
            i == RULE_MISSING_EVIDENCE
                ? "Record again without the gap, or accept it with --allow-gaps."
            : i == RULE_POLICY_DENY
                ? "Change the code, or the policy's rule."
                : "If this is intended, allow it in the policy or learn it into the baseline.";
        emit_field(rule, "help", object_of("text", json_string(help)));
        emit_field(rule, "properties", object_of("tags", array_of(json_string("security"))));
        emit_item(rules, rule);
    }
    json_t *tool = object_of("name", json_string("jitledger"));
    emit_field(tool, "version", json_string(JITLEDGER_VERSION));
    emit_field(tool, "rules", rules);
    return tool;
}

void sarif_append(struct buffer *out, const struct violations *violations)
{
    emit_begin();
    json_t *run = object_of("tool", object_of("driver", driver()));

    struct buffer root = {0};
    char *folder = getcwd(NULL, 0);
    if (folder) {
        buffer_printf(&root, "%s/", strcmp(folder, "/") == 0 ? "" : folder);
        struct buffer uri = {0};
        buffer_append_text(&uri, "file://");
        append_uri_path(&uri, buffer_span(&root));
        emit_field(run, "originalUriBaseIds",
                   object_of(ROOT_ID, object_of("uri", emit_taken_text(&uri))));
    }
    free(folder);

    json_t *results = json_array();
    for (size_t i = 0; i < violations_count(violations); i++) {
        const struct audit_violation violation = violations_at(violations, i);
        emit_item(results, result_of(&violation, buffer_text(&root)));
    }
    emit_field(run, "results", results);
    out->failed |= root.failed;
    buffer_free(&root);

    json_t *log = object_of("$schema", json_string(SCHEMA));
    emit_field(log, "version", json_string("2.1.0"));
    emit_field(log, "runs", array_of(run));
    emit_line(out, log);
}
