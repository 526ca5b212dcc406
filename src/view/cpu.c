#include "view/cpu.h"

#include "view/common_json.h"
#include "view/emit.h"

enum {
    METHODS_LISTED = 50
};

const char *const cpu_advice_words[CPU_ADVICE_KINDS] = {
    [CPU_LEAVE] = "leave", [CPU_CACHE] = "cache", [CPU_INTERPRET] = "interpret"};

const char *cpu_advice_sentence(const struct site_row *row)
{
    if (row->cpu.advice == CPU_CACHE)
        return "it compiles the same shapes again. Pass values as parameters, and keep what it "
               "compiles.";
    if (row->cpu.advice != CPU_INTERPRET)
        return NULL;
    return row->origin.generator == GENERATOR_REGEX
               ? "its regexes run too briefly to repay their compiling. Leave out "
                 "RegexOptions.Compiled."
               : "its code runs too briefly to repay its compiling. Call "
                 "Compile(preferInterpretation: true).";
}

void cpu_add_site_json(json_t *object, const struct site_row *row)
{
    const struct site_cpu *cpu = &row->cpu;
    emit_field(object, "cpu_ns", emit_number_if(cpu->is_known, cpu->self_ns));
    emit_field(object, "cpu_with_callees_ns", emit_number_if(cpu->is_known, cpu->total_ns));
    emit_field(object, "cpu_advice",
               cpu->is_known ? json_string(cpu_advice_words[cpu->advice]) : json_null());
}

json_t *cpu_json(const struct cpu_profile *profile)
{
    if (!profile->sampled.size)
        return json_null();
    size_t order[METHODS_LISTED];
    size_t count = cpu_profile_busiest(profile, order, COUNT_OF(order));
    json_t *methods = json_array();
    for (size_t i = 0; i < count; i++) {
        const struct cpu_code *code = cpu_profile_code(profile, order[i]);
        json_t *method = json_object();
        emit_field(method, "pid", emit_number(code->process->pid));
        emit_field(method, "name", emit_text(code->frame.method));
        emit_field(method, "site", origin_site_json(code->has_site ? &code->origin : NULL));
        emit_field(method, "cpu_ns", emit_number(code->self_ns));
        emit_item(methods, method);
    }
    json_t *object = json_object();
    emit_field(object, "cpu_ns", emit_number(profile->total_ns));
    emit_field(object, "samples", emit_number(profile->samples));
    emit_field(object, "lost_samples", emit_number(profile->lost));
    emit_field(object, "interval_ns",
               emit_number_if(profile->samples, profile->longest_interval_ns));
    emit_field(object, "methods", methods);
    return object;
}
