#include "record/probe_records.h"

void probe_fields(struct codec *codec, struct record_probe *record)
{
    codec_number(codec, &record->set);
    codec_number(codec, &record->probe);
    codec_number(codec, &record->time_ns);
    codec_number(codec, &record->is_final);
    codec_choice(codec, &record->state, PROBE_UNKNOWN);
    codec_number(codec, &record->cause);
    codec_number(codec, &record->status);
    codec_choice(codec, &record->timing, TIMING_COUNT);
    codec_number(codec, &record->gaps);
    codec_number(codec, &record->token);
    codec_number(codec, &record->calls);
    codec_number(codec, &record->completed);
    codec_number(codec, &record->throws);
    codec_number(codec, &record->total_ns);
    codec_number(codec, &record->p50_ns);
    codec_number(codec, &record->p99_ns);
    codec_number(codec, &record->max_ns);
    codec_bytes(codec, &record->name);
    codec_bytes(codec, &record->signature);
    codec_bytes(codec, &record->module);
    codec_bytes(codec, &record->detail);
}

void probe_set_fields(struct codec *codec, struct record_probe_set *record)
{
    codec_number(codec, &record->set);
    codec_number(codec, &record->time_ns);
    codec_choice(codec, &record->phase, SET_PHASE_COUNT);
    codec_number(codec, &record->started_ns);
    codec_number(codec, &record->slower_than_ns);
    codec_number(codec, &record->left_out);
    codec_bytes(codec, &record->patterns);
    // Only a record of progress has the rest.
    if (codec->out && !record->total)
        return;
    codec_number(codec, &record->done);
    codec_number(codec, &record->total);
    codec_number(codec, &record->is_removing);
}

void rejit_error_fields(struct codec *codec, struct record_rejit_error *record)
{
    codec_number(codec, &record->time_ns);
    codec_number(codec, &record->probe);
    codec_number(codec, &record->status);
    codec_number(codec, &record->token);
    codec_number(codec, &record->is_foreseen);
    codec_bytes(codec, &record->module);
    codec_bytes(codec, &record->method);
    codec_bytes(codec, &record->instantiation);
}

void slow_call_fields(struct codec *codec, struct record_slow_call *record)
{
    codec_number(codec, &record->set);
    codec_number(codec, &record->probe);
    codec_number(codec, &record->time_ns);
    codec_number(codec, &record->duration_ns);
    codec_number(codec, &record->thread);
    codec_number(codec, &record->threw);
    codec_number(codec, &record->stack);
    codec_bytes(codec, &record->arguments);
}

void slow_argument_fields(struct codec *codec, struct slow_argument *argument)
{
    codec_choice(codec, &argument->kind, ARGUMENT_KIND_COUNT);
    codec_bytes(codec, &argument->name);
    codec_bytes(codec, &argument->text);
}
