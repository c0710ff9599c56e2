/* The edits are found by Myers's greedy algorithm, whose time is the number of lines times that of edits. */
#include "sim/bus/text_diff.h"

#include <glib.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    MIN_CHARACTERS = 1000,
    MAX_EDITS = 500, /* Assumption: past this many lines added and removed, the whole value is sent */
};

struct lines {
    char *text;
    GPtrArray *starts;
    bool *edited;
    int count;
};

static struct lines split_lines(const char *text)
{
    struct lines lines = {.text = g_strdup(text), .starts = g_ptr_array_new()};
    for (char *rest = lines.text; rest;) {
        char *line = strsep(&rest, "\n");
        if (rest && rest - line >= 2 && rest[-2] == '\r')
            rest[-2] = '\0';
        g_ptr_array_add(lines.starts, line);
    }
    lines.count = (int)lines.starts->len;
    lines.edited = g_new0(bool, lines.starts->len + 1);
    return lines;
}

static void clear_lines(struct lines *lines)
{
    g_free(lines->edited);
    g_ptr_array_unref(lines->starts);
    g_free(lines->text);
}

/* How far into the old lines a path with `edits` edits gets on a diagonal, from -edits to edits. */
static int *reach(int *table, int edits, int diagonal)
{
    return &table[edits * edits + edits + diagonal];
}

static bool comes_by_insertion(int *table, int edits, int diagonal)
{
    return diagonal == -edits || (diagonal != edits && *reach(table, edits - 1, diagonal - 1) <
                                                           *reach(table, edits - 1, diagonal + 1));
}

static void mark_path(int *table, int edits, int diagonal, struct lines *before, struct lines *after)
{
    for (; edits > 0; edits--) {
        bool inserted = comes_by_insertion(table, edits, diagonal);
        diagonal += inserted ? 1 : -1;
        int x = *reach(table, edits - 1, diagonal);
        if (inserted)
            after->edited[x - diagonal] = true;
        else
            before->edited[x] = true;
    }
}

static int extend(int *table, int edits, int diagonal, const struct lines *before, const struct lines *after)
{
    int x = 0;
    if (edits > 0)
        x = comes_by_insertion(table, edits, diagonal) ? *reach(table, edits - 1, diagonal + 1)
                                                       : *reach(table, edits - 1, diagonal - 1) + 1;
    while (x < before->count && x - diagonal < after->count &&
           strcmp(before->starts->pdata[x], after->starts->pdata[x - diagonal]) == 0)
        x++;
    return x;
}

/* False if there are no edits, or more than `limit`. */
static bool mark_edits(struct lines *before, struct lines *after, int limit)
{
    g_autofree int *table = g_new0(int, (size_t)(limit + 1) * (size_t)(limit + 1));
    for (int edits = 0; edits <= limit; edits++) {
        for (int diagonal = -edits; diagonal <= edits; diagonal += 2) {
            int x = extend(table, edits, diagonal, before, after);
            *reach(table, edits, diagonal) = x;
            if (x == before->count && x - diagonal == after->count) {
                mark_path(table, edits, diagonal, before, after);
                return edits > 0;
            }
        }
    }
    return false;
}

static int run_length(const struct lines *lines, int start)
{
    int end = start;
    while (lines->edited[end])
        end++;
    return end - start;
}

static void write_lines(GString *out, char sign, const struct lines *lines, int start, int count)
{
    for (int i = start; i < start + count; i++)
        g_string_append_printf(out, "\n%c%s", sign, (const char *)lines->starts->pdata[i]);
}

/* Assumption: a hunk that only adds or only removes gives, for its empty side, the line that follows. */
static void write_hunks(GString *out, const struct lines *before, const struct lines *after)
{
    for (int x = 0, y = 0; x < before->count || y < after->count; x++, y++) {
        int removed = run_length(before, x);
        int added = run_length(after, y);
        if (removed || added)
            g_string_append_printf(out, "\n@@ -%d,%d +%d,%d @@", x + 1, removed, y + 1, added);
        write_lines(out, '-', before, x, removed);
        write_lines(out, '+', after, y, added);
        x += removed;
        y += added;
    }
}

char *text_diff(const char *before, const char *after)
{
    long old_length = g_utf8_strlen(before, -1);
    long new_length = g_utf8_strlen(after, -1);
    if (new_length < MIN_CHARACTERS || labs(new_length - old_length) * 2 > old_length)
        return NULL;

    struct lines old_lines = split_lines(before);
    struct lines new_lines = split_lines(after);
    g_autoptr(GString) diff = NULL;
    if (mark_edits(&old_lines, &new_lines, MIN((old_lines.count + new_lines.count) / 4, MAX_EDITS))) {
        g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, after, -1);
        diff = g_string_append(g_string_new("--- \n+++ "), hash);
        write_hunks(diff, &old_lines, &new_lines);
    }
    clear_lines(&old_lines);
    clear_lines(&new_lines);
    return diff && diff->len <= strlen(after) ? g_string_free(g_steal_pointer(&diff), false) : NULL;
}
