// A profile for crossgen2, which lists the methods to precompile. It is an assembly whose global
// method AssemblyDictionary names groups of methods. Each group is a method too, with an ldtoken
// for each member. A group's name lists the assemblies that its members involve, so that crossgen2
// can skip those that it is not compiling.
#include "base/hash.h"
#include "base/utf16.h"
#include "cil/emit.h"
#include "cil/opcodes.h"
#include "export/export.h"
#include "export/mibc_methods.h"
#include "metadata/flags.h"
#include "metadata/signature.h"
#include "view/units.h"

#include <stdlib.h>

struct group {
    struct buffer name, il;
};

struct profile {
    struct export_job *job;
    struct builder builder;
    struct buffer groups;    // of struct group
    struct map group_places; // by the hash of the name: its index plus one
    struct map members;      // a set of tokens
    uint64_t outcomes[MIBC_OUTCOMES];
    struct buffer missing_path; // the first
};

static struct group *group_at(const struct profile *profile, size_t index)
{
    return index < profile->groups.size / sizeof(struct group)
               ? (struct group *)profile->groups.data + index
               : NULL;
}

// Takes the name over, if the group is new.
static struct group *open_group(struct profile *profile, struct buffer *name)
{
    struct map_slot *place = map_insert(&profile->group_places, hash_key(buffer_span(name), 0));
    if (place && !place->number) {
        buffer_append(&profile->groups, &(struct group){.name = *name}, sizeof(struct group));
        if (profile->groups.failed)
            return NULL;
        *name = (struct buffer){0};
        place->number = profile->groups.size / sizeof(struct group);
    }
    return place ? group_at(profile, place->number - 1) : NULL;
}

static bool add_member(struct profile *profile, struct mibc_method *method)
{
    if (map_find(&profile->members, method->token))
        return true;
    struct group *group = open_group(profile, &method->assemblies);
    if (!group || !map_insert(&profile->members, method->token))
        return false;
    emit(&group->il, OP_LDTOKEN, method->token);
    emit(&group->il, OP_POP, 0);
    profile->job->rows++;
    return !group->il.failed;
}

static enum reduction take(void *state, const struct event *event)
{
    struct profile *profile = state;
    const struct record_compilation *compiled = &event->record->compilation;
    if (compiled->kind != KIND_METHOD || compiled->origin == ORIGIN_AGENT ||
        compiled->status == STATUS_FAILED || !compiled->token)
        return REDUCE_MORE;
    struct mibc_method method;
    mibc_method_name(&method, &profile->builder, event);
    if (method.outcome == MIBC_FILE_MISSING && !profile->missing_path.size)
        buffer_append_span(&profile->missing_path, method.missing_path);
    profile->outcomes[method.outcome]++;
    bool is_added = method.outcome != MIBC_NAMED || add_member(profile, &method);
    buffer_free(&method.assemblies);
    return is_added && !profile->builder.failed ? REDUCE_MORE : REDUCE_OUT_OF_MEMORY;
}

static bool read_view(struct profile *profile, struct view *view, struct error *error)
{
    const struct reducer reducer = {profile, RECORDS_OF(RECORD_COMPILATION), take, NULL};
    const struct pass pass = view_pass(view, &reducer, 1, CURSOR_SKIP_BODIES);
    return view_read_first(view, &pass, error);
}

static bool read_other(struct profile *profile, const char *path, struct error *error)
{
    struct view *first = &profile->job->view;
    struct recording recording;
    if (!recording_open(&recording, path, error))
        return false;
    struct view view = {
        .recording = &recording, .selection = first->selection, .audience = first->audience};
    bool is_read =
        selection_narrow(&view.selection, &recording, error) && read_view(profile, &view, error);
    for (const struct warning *each = view.survey.warnings; each; each = each->next)
        survey_warn(&first->survey, "%s: %s", path, each->text);
    if (view.survey.detail_from_ns)
        survey_warn(&first->survey, "%s: the size cap dropped its first methods.", path);
    view_free(&view);
    recording_close(&recording);
    return is_read;
}

static uint32_t add_method(struct builder *builder, const char *name, struct buffer *il)
{
    static const uint8_t signature[] = {SIGNATURE_MANAGED, 0, ELEMENT_VOID};
    emit(il, OP_RET, 0);
    builder->failed |= il->failed;
    return builder_add(
        builder, TABLE_METHOD_DEF,
        (struct builder_row){
            {builder_body(builder, (struct builder_body){buffer_span(il), .max_stack = 8}), 0,
             METHOD_PUBLIC | METHOD_STATIC, builder_string(builder, span_of(name)),
             builder_blob(builder, (struct span){signature, sizeof signature}),
             token_of(TABLE_PARAM, 1)}});
}

static bool finish(struct profile *profile, struct buffer *out)
{
    struct builder *builder = &profile->builder;
    builder_begin_assembly(builder, "profile");
    struct buffer dictionary = {0}, units = {0};
    struct group *group = NULL;
    for (size_t i = 0; (group = group_at(profile, i)); i++) {
        char method[32];
        (void)snprintf(method, sizeof method, "Group%zu", i + 1);
        buffer_truncate(&units, 0);
        if (!utf16_from_utf8(&units, buffer_span(&group->name)))
            continue; // no assembly can have such a name
        emit(&dictionary, OP_LDSTR, builder_user_string(builder, buffer_span(&units)));
        emit(&dictionary, OP_LDTOKEN, add_method(builder, method, &group->il));
        emit(&dictionary, OP_POP, 0);
    }
    (void)add_method(builder, "AssemblyDictionary", &dictionary);
    bool is_written = !units.failed && builder_write(builder, out);
    buffer_free(&dictionary);
    buffer_free(&units);
    return is_written;
}

#define NEEDS_FILES "Export where the program ran, while its files are as they were."

static bool explain_gaps(struct profile *profile, struct error *error)
{
    struct survey *survey = &profile->job->view.survey;
    const uint64_t *outcomes = profile->outcomes;
    // Without CoreLib's file nearly every instantiation is lost, and the profile would do nothing.
    if (outcomes[MIBC_FILE_MISSING] > outcomes[MIBC_NAMED])
        return error_set(
            error,
            "most methods need files that are missing or have changed, such as %s.\n" NEEDS_FILES,
            buffer_text(&profile->missing_path));
    if (!outcomes[MIBC_NAMED])
        return error_set(error, "no ordinary method was compiled in what is selected, so a profile "
                                "would be empty. Record the program from its launch.");
    if (outcomes[MIBC_FILE_MISSING])
        survey_warn(survey,
                    "%s compilations are left out, for files that are missing or have changed, "
                    "such as %s. " NEEDS_FILES,
                    units_count(outcomes[MIBC_FILE_MISSING]).text,
                    buffer_text(&profile->missing_path));
    if (outcomes[MIBC_UNKNOWN])
        survey_warn(survey,
                    "%s compilations are left out, because their type arguments were not recorded. "
                    "A recording of the first release has none; record again.",
                    units_count(outcomes[MIBC_UNKNOWN]).text);
    return true;
}

static bool write_profile(struct export_job *job, struct error *error)
{
    struct profile profile = {.job = job};
    bool done = read_view(&profile, &job->view, error);
    for (size_t i = 0; done && i < job->other_count; i++)
        done = read_other(&profile, job->other_recordings[i], error);
    done = done && explain_gaps(&profile, error) &&
           (finish(&profile, &job->output->pending) || error_out_of_memory(error));
    struct group *group = NULL;
    for (size_t i = 0; (group = group_at(&profile, i)); i++) {
        buffer_free(&group->name);
        buffer_free(&group->il);
    }
    builder_free(&profile.builder);
    buffer_free(&profile.groups);
    buffer_free(&profile.missing_path);
    map_free(&profile.group_places);
    map_free(&profile.members);
    return done;
}

const struct export_format export_mibc = {
    .name = "mibc",
    .summary = "a profile for crossgen2, to precompile what the JIT compiled",
    .traits = EXPORT_IS_BINARY | EXPORT_JOINS_RECORDINGS,
    .row_noun = "method",
    .write = write_profile,
};
