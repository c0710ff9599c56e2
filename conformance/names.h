/* The names that steps give with `as`. A name stands for the records that its step wrote or the events that
 * it published, and through the journal for the events that those writes raised.
 *
 * A reference is `name`, `name[5]` (from 1), or either followed by `.id` or by a path into the event's
 * `published` entry, such as `.replayId`. */
#pragma once

#include "base/journal.h"
#include "base/node.h"
#include "wire/record_id.h"

struct names;

/* One record written, or one event published. */
struct thing {
    char id[RECORD_ID_SIZE]; /* empty for an event */
    int64_t event;           /* 0 for a record */
    int64_t replay_id;       /* likewise */
};

struct name {
    size_t count;
    char *object;     /* of its records; NULL if it names events, or the object is unknown */
    bool records;     /* its things are records */
    bool created;     /* so that `${name}` is a record ID, and not a replay ID */
    bool late;        /* its events come after its step has ended */
    int64_t from;     /* the journal's last entry before its things were made */
    GArray *things;   /* empty while steps are only being checked */
    GPtrArray *links; /* for each thing, the events found so far; made on demand */
};

/* Some of a name's things. */
struct pick {
    struct name *name;
    size_t first, count;
};

/* An event that a thing is or raised. */
struct event_link {
    int64_t event;
    int64_t seq; /* of its `published` entry */
};

/* Borrows both. Without a `journal` the names are for checking, and those of `outer` (or NULL) count too. */
struct names *names_new(const struct journal *journal, struct names *outer);
void names_free(struct names *names);

/* Where one write raised several events, a reference means the one on this topic. Borrows `topic`. */
void names_prefer_topic(struct names *names, const char *topic);

/* Whether `as`, which may be NULL, is fit to be a name and not yet among these. */
bool names_check_new(const struct names *names, const struct node *as, GError **error);

/* Adds a name that stands for nothing yet, replacing any with the same text. */
struct name *names_add(struct names *names, const char *text);

/* Reads `name` or `name[5]`; `error` may be NULL, to ask whether it is one. */
bool names_pick(struct names *names, const char *text, const struct node *at, struct pick *pick,
                GError **error);

/* The links of a name's `index`th thing, oldest first; NULL if there are none. Borrowed. */
const GArray *names_links(struct names *names, struct name *name, size_t index);

/* The `published` entry of the first thing that was picked, on the preferred topic if there is a choice. It
 * is 0 if the thing raised no event. */
int64_t names_event_seq(struct names *names, const struct pick *pick);

/* Appends what a reference stands for. Names that are for checking append "1". */
bool names_append(struct names *names, const char *reference, const struct node *at, GString *out,
                  GError **error);

/* A new reference to `tree` with its placeholders filled, or NULL. `${n}` is `n`, or unknown if that is 0. */
struct node *names_expand(struct names *names, const struct node *tree, size_t n, GError **error);

/* The same for a scalar that is SOQL, in which what is put between quotes stays text. Names that are for
 * checking stand for an ID there; elsewhere in the query their type is not known, and `is_guessed`, which may
 * be NULL, is set. */
struct node *names_expand_soql(struct names *names, const struct node *soql, bool *is_guessed,
                               GError **error);
