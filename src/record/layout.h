// The names of a recording's files, and the constants of their headers:
//
//   RECORDING/
//     jitledger.txt          marks the folder as a recording, even before any process has started
//     dropped                like a segment; counts the processes that the size cap removed
//     PID-STARTED/           one process; STARTED is its `started_unix_ns`
//       00000001.seg ...     SEGMENT_MAGIC, a 32-bit FORMAT_VERSION, then records
//       status               one loss record, then zeros. It is made at the start and overwritten
//                            in place, so it can be written when the disk is full
//       ring                   names the memory in which more records may wait; see ring.h
//       seal                   the segments and their sizes when the process ended; see seal.h
//       sources                like a segment; line and project records that the CLI adds
//       heap                   like a segment; what the CLI worked out from the latest walk
//       cpu                    like a segment; the samples that the CLI took
#pragma once

#define RECORDING_MARKER_FILE "jitledger.txt"
#define PROCESS_FOLDER_FORMAT "%llu-%llu"
#define SEGMENT_FILE_FORMAT "%08llu.seg"
#define STATUS_FILE "status"
#define RING_FILE "ring"
#define HEAP_FILE "heap"
#define CPU_FILE "cpu"
#define SOURCES_FILE "sources"
#define DROPPED_FILE "dropped"
#define SEGMENT_MAGIC "JITLEDGR"
// Every process starts after 2001. That tells a process's folder from one named like "2024-05".
#define EARLIEST_START_NS 1000000000000000000U

enum {
    FORMAT_VERSION = 1,
    SEGMENT_HEADER_SIZE = 12,
    STATUS_FILE_SIZE = 64,
};
