#include "cli/show/show_source.h"

#include "base/text.h"
#include "cli/common/program_file.h"
#include "cli/show/show_section.h"
#include "export/dll_assembly.h"
#include "os/helper_program.h"

#include <stdio.h>
#include <sys/stat.h>

#define DECOMPILER "ilspycmd"

enum {
    LONGEST_WAIT_MS = 60000,
    MOST_SOURCE_BYTES = 4 * 1024 * 1024,
    MOST_FOLDERS = 16,
};

static bool decompile(const char *program, struct dll_assembly *assembly, struct buffer *source)
{
    const char *words[4 + 2 * MOST_FOLDERS] = {program, "--disable-updatecheck", HELPER_INPUT_PATH};
    size_t count = 3;
    struct stat status;
    for (const char *folder = NULL;
         count + 2 < COUNT_OF(words) && (folder = buffer_next_text(&assembly->folders, folder));) {
        if (stat(folder, &status) == 0 && S_ISDIR(status.st_mode)) {
            words[count++] = "-r";
            words[count++] = folder;
        }
    }
    struct buffer file = {0};
    bool is_done =
        dll_assembly_write(assembly, &file) &&
        helper_program_run(words, buffer_span(&file), LONGEST_WAIT_MS, MOST_SOURCE_BYTES, source);
    buffer_free(&file);
    return is_done;
}

// The method is all that is indented: the rest is its class and the directives before that.
static bool print_method(struct span source, struct screen *screen)
{
    bool has_printed = false;
    while (source.size) {
        struct span line = span_take_until(&source, '\n');
        if (!span_starts_with(line, "\t"))
            continue;
        for (; span_starts_with(line, "\t"); line = (struct span){line.data + 1, line.size - 1})
            buffer_append_text(&screen->text, "    ");
        text_append_safe(&screen->text, line);
        buffer_append_u8(&screen->text, '\n');
        has_printed = true;
    }
    return has_printed;
}

static void print_commands(const struct method_row *row, const char *recording, bool is_installed,
                           struct screen *screen)
{
    struct buffer *text = &screen->text;
    struct buffer class_name = {0};
    dll_append_class_name(row, &class_name);
    show_note(screen, is_installed ? DECOMPILER " gave no C#. To see why, run:"
                                   : "With " DECOMPILER
                                     " on PATH ('dotnet tool install -g " DECOMPILER
                                     "'), it is printed here. Or run:");
    struct buffer quoted = {0};
    text_append_quoted(&quoted, span_of(recording));
    buffer_append_text(text, "    jitledger export ");
    text_append_safe(text, buffer_span(&quoted));
    buffer_printf(text,
                  " --format dll --with-strings -o generated.dll\n    " DECOMPILER
                  " -t " DLL_NAMESPACE ".%s generated.dll\n",
                  buffer_text(&class_name));
    buffer_free(&quoted);
    buffer_free(&class_name);
}

void show_source(const struct showing *showing, const char *recording, struct screen *screen)
{
    const struct method_row *row = showing->subject->listing.row;
    struct dll_assembly assembly = {.runtime_major = showing->subject->runtime_major};
    enum dll_outcome outcome = dll_takes(row->compiled) && row->compiled->status == STATUS_OK
                                   ? dll_assembly_add(&assembly, row)
                                   : DLL_UNDESCRIBED;
    if (outcome == DLL_ADDED || outcome == DLL_ADDED_IN_PART) {
        char program[PATH_MAX];
        struct buffer source = {0};
        bool is_installed = program_file_locate(DECOMPILER, program);
        dll_assembly_note_folders(&assembly, &row->event);
        show_heading(screen, "As C#");
        if (!is_installed || !decompile(program, &assembly, &source) ||
            !print_method(buffer_span(&source), screen))
            print_commands(row, recording, is_installed, screen);
        else if (outcome == DLL_ADDED_IN_PART)
            show_note(
                screen,
                "'throw null' stands for unknown code, mostly a branch that the JIT found dead.");
        buffer_free(&source);
    }
    dll_assembly_free(&assembly);
}
