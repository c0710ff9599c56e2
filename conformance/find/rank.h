/* Ranks the index's entries by the words that they share with a text. FTS5 stems and weighs each word. */
#pragma once

#include "conformance/find/index.h"

struct ranked {
    int64_t entry;
    double score;    /* the sum of each word's BM25 */
    double coverage; /* the share of the text's words that the entry has, with rare ones counting for more */
    unsigned words;  /* how many of them it has */
};

/* A new array of `struct ranked`, one for every entry, best first. The words of `settled` do not count. */
GArray *rank_entries(sqlite3 *index, const char *text, const char *settled);
