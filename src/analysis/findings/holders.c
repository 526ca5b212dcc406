#include "analysis/findings/holders.h"

#include "record/folder.h"
#include "record/layout.h"
#include "record/scanner.h"

static struct held held_by(const struct record_holder *holder)
{
    double share = holder->whole_count
                       ? (double)(holder->count + holder->earlier) / (double)holder->whole_count
                       : 0;
    return (struct held){
        .count = holder->count,
        .earlier = holder->earlier,
        .bodies = holder->bodies,
        .oldest = holder->oldest,
        .retained_bytes = holder->retained_bytes,
        .added = share * (double)holder->whole_new,
        .gained = share * ((double)holder->whole_count - (double)holder->previous_count),
        .chief = holder,
    };
}

static bool add_holder(const struct record_holder *found, const struct map *clues,
                       struct arena *arena)
{
    struct clues *own = map_get(clues, found->creator + 1);
    // Whatever has no creator comes from all over the program, and is judged holder by holder.
    bool is_lesser = own && !found->creator && own->methods.chief &&
                     found->earlier * own->methods.bodies <= own->methods.earlier * found->bodies;
    if (!own || is_lesser || (!found->creator && found->is_of_modules))
        return true;
    struct record_holder *holder = arena_allocate(arena, sizeof *holder);
    if (!holder)
        return false;
    *holder = *found;
    holder->root = arena_copy(arena, found->root);
    holder->path = arena_copy(arena, found->path);
    struct clues part = {0};
    *(holder->is_of_modules ? &part.modules : &part.methods) = held_by(holder);
    if (!holder->creator)
        own->methods = (struct held){0};
    clues_merge(own, &part);
    return holder->root.data && holder->path.data;
}

bool holders_read(const char *folder, struct record_walk *walk, const struct map *clues,
                  struct arena *arena)
{
    int file = folder_open_file(folder, HEAP_FILE);
    if (file < 0)
        return true;
    struct scanner scanner = {0};
    scanner_start(&scanner, file);
    bool done = true;
    // The walk comes last, so a file that was cut short counts for nothing.
    for (struct record record; done && scanner_next(&scanner, &record);) {
        if (record.type == RECORD_HOLDER)
            done = add_holder(&record.holder, clues, arena);
        else if (record.type == RECORD_WALK && !scanner.faults.damaged_bytes)
            *walk = record.walk;
    }
    scanner_free(&scanner);
    return done;
}
