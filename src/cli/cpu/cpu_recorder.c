#include "cli/cpu/cpu_recorder.h"

#include "base/clock.h"
#include "cli/cpu/sampled_process.h"
#include "control/launch.h"
#include "record/folder.h"
#include "record/layout.h"

#include <dirent.h>
#include <errno.h>
#include <stdlib.h>

#define MOST_FILE_BYTES (UINT64_C(64) * 1024 * 1024)

static void prepare(struct cpu_recorder *recorder, const char *recording, uint64_t max_bytes)
{
    uint64_t share = (max_bytes ? max_bytes : DEFAULT_MAX_BYTES) / 4;
    recorder->recording = recording;
    recorder->most_bytes = share < MOST_FILE_BYTES ? share : MOST_FILE_BYTES;
    recorder->stored_ns = clock_ns(CLOCK_MONOTONIC);
    recorder->clock_offset_ns = clock_ns(CLOCK_REALTIME) - recorder->stored_ns;
}

static struct sampled_process *process_of(struct cpu_recorder *recorder, uint32_t pid)
{
    if (recorder->only_pid && pid != (uint32_t)recorder->only_pid)
        return NULL;
    struct sampled_process *process = map_get(&recorder->processes, pid);
    if (!process && (process = calloc(1, sizeof *process)) &&
        !map_put(&recorder->processes, pid, process)) {
        free(process);
        return NULL;
    }
    return process;
}

static void take_event(void *context, const struct sampler_event *event)
{
    struct cpu_recorder *recorder = context;
    struct sampled_process *process =
        event->kind == SAMPLER_OTHER
            ? NULL
            : process_of(recorder,
                         event->kind == SAMPLER_LOSS ? recorder->busiest_pid : event->pid);
    if (!process)
        return;
    if (event->kind == SAMPLER_SAMPLE)
        sampled_process_add(process, event, event->time_ns + recorder->clock_offset_ns);
    else if (event->kind == SAMPLER_MAPPING)
        library_map_put(&process->libraries, event->start, event->size, event->path);
    process->lost += event->lost;
    process->has_exited |= event->kind == SAMPLER_EXIT;
    // The kernel does not tell whose samples it lost.
    if (event->kind == SAMPLER_SAMPLE && (process->path.size || !recorder->busiest_pid))
        recorder->busiest_pid = event->pid;
}

void cpu_recorder_open_for_children(struct cpu_recorder *recorder, const char *recording,
                                    uint64_t max_bytes)
{
    prepare(recorder, recording, max_bytes);
    recorder->is_open = sampler_open_for_children(&recorder->sampler, &recorder->failure);
}

void cpu_recorder_open_for_process(struct cpu_recorder *recorder, const char *recording,
                                   uint64_t max_bytes, pid_t pid, int process)
{
    prepare(recorder, recording, max_bytes);
    recorder->only_pid = pid;
    recorder->is_open = sampler_open_for_process(&recorder->sampler, process, &recorder->failure);
    if (recorder->is_open && process_of(recorder, (uint32_t)pid))
        sampler_list_mappings(pid, process, take_event, recorder);
}

// A pid that is used again has several folders, of which the newest is the right one.
static void find_folders(struct cpu_recorder *recorder)
{
    DIR *folder = opendir(recorder->recording);
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        uint64_t pid = 0, started_unix_ns = 0;
        if (!folder_parse_process_name(entry->d_name, &pid, &started_unix_ns))
            continue;
        struct sampled_process *process =
            map_get(&recorder->processes, recorder->only_pid ? (uint64_t)recorder->only_pid : pid);
        if (!process || process->written_bytes || started_unix_ns <= process->started_unix_ns)
            continue;
        process->started_unix_ns = started_unix_ns;
        buffer_clear(&process->path);
        buffer_printf(&process->path, "%s/%s/" CPU_FILE, recorder->recording, entry->d_name);
    }
    if (folder)
        (void)closedir(folder);
}

static void store(struct cpu_recorder *recorder, bool is_last)
{
    bool lacks_folder = false;
    for (const struct map_slot *slot = NULL; (slot = map_next(&recorder->processes, slot));)
        lacks_folder |= !((const struct sampled_process *)slot->pointer)->path.size;
    if (lacks_folder)
        find_folders(recorder);
    struct buffer ended = {0};
    for (const struct map_slot *slot = NULL; (slot = map_next(&recorder->processes, slot));) {
        struct sampled_process *process = slot->pointer;
        int cause = sampled_process_store(process, recorder->most_bytes);
        // The file exists if an earlier process had the pid, and this one is not recorded.
        if (cause && cause != EEXIST)
            (void)error_set(&recorder->failure, "%s could not be written: %s.",
                            buffer_text(&process->path), strerror(cause));
        if (process->has_exited || is_last)
            buffer_append_u64(&ended, slot->key);
    }
    for (struct reader pids = reader_of(buffer_span(&ended)); reader_left(&pids);) {
        struct sampled_process *process = map_remove(&recorder->processes, reader_u64(&pids));
        sampled_process_free(process);
        free(process);
    }
    buffer_free(&ended);
    recorder->stored_ns = clock_ns(CLOCK_MONOTONIC);
}

static void drain(struct cpu_recorder *recorder)
{
    buffer_clear(&recorder->events);
    sampler_drain(&recorder->sampler, &recorder->events);
    struct reader events = reader_of(buffer_span(&recorder->events));
    for (struct sampler_event event; sampler_next_event(&events, &event);)
        take_event(recorder, &event);
}

void cpu_recorder_pump(struct cpu_recorder *recorder)
{
    if (!recorder->is_open)
        return;
    drain(recorder);
    if (clock_ns(CLOCK_MONOTONIC) - recorder->stored_ns >= NS_PER_SECOND)
        store(recorder, false);
}

static void *keep_pumping(void *context)
{
    struct cpu_recorder *recorder = context;
    (void)pthread_mutex_lock(&recorder->lock);
    while (!recorder->is_ending) {
        uint64_t due_ns = clock_ns(CLOCK_MONOTONIC) + SAMPLER_LONGEST_REST_MS / 2 * NS_PER_MS;
        const struct timespec due = {(time_t)(due_ns / NS_PER_SECOND),
                                     (long)(due_ns % NS_PER_SECOND)};
        (void)pthread_cond_clockwait(&recorder->ending, &recorder->lock, CLOCK_MONOTONIC, &due);
        cpu_recorder_pump(recorder);
    }
    (void)pthread_mutex_unlock(&recorder->lock);
    return NULL;
}

void cpu_recorder_start_thread(struct cpu_recorder *recorder)
{
    recorder->has_thread = recorder->is_open && pthread_mutex_init(&recorder->lock, NULL) == 0 &&
                           pthread_cond_init(&recorder->ending, NULL) == 0 &&
                           pthread_create(&recorder->thread, NULL, keep_pumping, recorder) == 0;
    if (recorder->is_open && !recorder->has_thread)
        (void)error_set(&recorder->failure,
                        "no thread could be started to read the samples. Raise 'ulimit -u'.");
}

void cpu_recorder_close(struct cpu_recorder *recorder, struct warnings *warnings)
{
    if (recorder->has_thread) {
        (void)pthread_mutex_lock(&recorder->lock);
        recorder->is_ending = true;
        (void)pthread_cond_signal(&recorder->ending);
        (void)pthread_mutex_unlock(&recorder->lock);
        (void)pthread_join(recorder->thread, NULL);
    }
    if (recorder->is_open) {
        drain(recorder);
        store(recorder, true);
    }
    if (recorder->failure.message[0])
        warnings_add(warnings, "%s, because %s",
                     recorder->is_open ? "CPU samples are missing" : "CPU time was not sampled",
                     recorder->failure.message);
    else if (recorder->sampler.may_lack_threads)
        warnings_add(
            warnings,
            "threads kept starting while the sampling began, so a few may not be sampled.");
    sampler_close(&recorder->sampler);
    map_free(&recorder->processes);
    buffer_free(&recorder->events);
    *recorder = (struct cpu_recorder){0};
}
