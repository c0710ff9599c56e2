/* The checker's books, for its own files only.
 *
 *   item   an event as it was published
 *   recipient    a consumer's channel, under the name that the org knows it by
 *   inbox  what one recipient is owed from one topic
 *   delivery     one item in one inbox
 *   subscription     one subscription, which belongs to an inbox
 *
 * Entries only record facts. A fate is worked out from them when it is asked for (cause.c). */
#pragma once

#include "base/json_text.h"
#include "conformance/checker/checker.h"
#include "conformance/checker/traffic.h"

struct story {
    GString *text;
    const struct topic_state *topics[]; /* ends with NULL */
};

struct item {
    int64_t number, seq, expires_ms;
    const char *replay_id;
    const char *event_id;    /* or NULL */
    const char **record_ids; /* ends with NULL */
    unsigned record_count;
    unsigned moves; /* how often the org had moved before it */
    bool decodes;
    bool moved;                  /* the org moved while it was still retained */
    struct story *story;         /* NULL unless it is followed */
    struct delivery *deliveries; /* linked by `sibling` */
};

/* How a channel's position came to be beyond an event. The starts at Latest come last. */
enum passage {
    PASSAGE_NONE,
    PASSAGE_SAVED,       /* a client-managed position */
    PASSAGE_COMMITTED,   /* a managed subscription's */
    PASSAGE_OVERTAKEN,   /* an outside consumer handed on a later event */
    PASSAGE_RESUMED,     /* a subscription from a replay ID, or from Earliest */
    PASSAGE_LATEST,      /* a subscription from Latest, with no reason that the org could see */
    PASSAGE_FALLBACK,    /* the same, after its replay ID was refused */
    PASSAGE_RECOVERY,    /* a managed one, whose committed position was no longer valid */
    PASSAGE_CLEARED,     /* a managed one, after STOP */
    PASSAGE_UNCOMMITTED, /* a managed one, before its first commit */
};

struct crossing {
    enum passage passage;
    int64_t seq, at_ms;
    bool sent;     /* the event had been sent by then */
    bool retained; /* and could still have been replayed */
};

/* How the built-in sender's latest try at an event ended. */
enum ending {
    ENDING_NONE,
    ENDING_COMPLETED,
    ENDING_HANDLED, /* an error that the flow swallowed */
    ENDING_FAILED,
    ENDING_KILLED,
    ENDING_UNDECODABLE,
    ENDING_SUPPRESSED, /* taken for a repeat */
    ENDING_FILTERED,
};

struct delivery {
    struct item *item;
    struct inbox *inbox;
    struct delivery *sibling;
    unsigned index; /* in its inbox */

    struct subscription_state *subscription; /* the last to send it; NULL if none has */
    const char *withheld;                    /* the org's reason, or NULL */
    const struct subscription_state *withheld_from;
    bool awaited;    /* sent, and the built-in sender has yet to take it in */
    unsigned flying; /* messages under way */
    unsigned queued; /* messages that wait for a retry */
    bool waived;     /* older than the start that the sender was making up for, so not owed after all */
    const struct delivery
        *original; /* the earlier event with its event ID, if it was passed over as a repeat of that */
    enum ending ending;
    const char *error;      /* of a failed try, or NULL */
    bool tried;             /* it has been seen at the target */
    int refusal;            /* the target's last status other than 2xx, or 0 */
    bool dead_lettered;     /* or, for an outside consumer, reported as undecodable */
    unsigned accepted;      /* the most that any one destination has accepted it */
    unsigned *shares;       /* the same for each record of a merged event, or NULL */
    unsigned records_owing; /* the shares that are still 0 */
    int64_t accepted_seq;   /* of the latest acceptance */
    struct crossing crossing;
};

/* The first of some events or requests, and their number. */
struct tally {
    int64_t count, seq;
    const struct delivery *delivery;
};

struct inbox {
    struct recipient *recipient;
    const char *topic;
    int64_t opened_seq;
    GPtrArray *deliveries;
    unsigned passed;               /* the deliveries before this index lie behind its position */
    unsigned accepted_end;         /* one past the furthest delivery accepted */
    struct crossing last_crossing; /* the position's last move forwards */
    GPtrArray *subscriptions;    /* the open ones that it still listens to: at most one managed and one not */
    const char *managed;         /* the subscription's name, or NULL */
    enum passage managed_latest; /* what a managed start at Latest would now mean */
    enum passage latest;         /* what its last start would have meant, had it been at Latest */
    bool queries;                /* it reads records, so nothing is ever sent to it */
    unsigned doubled_replies;    /* that carried a new event which another open subscription had sent too */
    struct tally reordered, committed_ahead, leaked;
};

struct subscription_state {
    struct inbox *inbox;
    int64_t seq; /* of its `subscribed` entry */
    bool open, managed;
    unsigned next; /* the index of the delivery that it would send next */
};

struct recipient {
    const char *name;
    bool built_in;
    GHashTable *inboxes; /* by topic */
    GHashTable *sent;    /* replay ID -> the first of the deliveries last sent with it */
    GHashTable *taken;   /* event ID -> the delivery that last entered the flow with it */
    GHashTable *flying;  /* the set of its messages under way */
    const char *keepalive_id;
    struct inbox *keepalive_inbox;
    unsigned keepalive_end;
    const char *stale_id; /* the replay ID last refused, until it subscribes */
    struct tally stale;
};

struct topic_state {
    GPtrArray *items, *inboxes; /* both borrowed */
};

struct checker {
    int64_t read_seq;    /* checker_catch_up has read this far */
    int64_t put_off_seq; /* the first entry about events that it has put off reading, or 0 */
    int64_t seq, at_ms;  /* of the entry being read */
    GStringChunk *texts;
    GPtrArray *items;
    unsigned moves;
    unsigned unmoved; /* the first item since the last move */
    GPtrArray *inboxes;
    GPtrArray *recipients;
    GHashTable *recipient_names;
    GHashTable *topics;
    GHashTable *subscriptions; /* by number */
    GHashTable *managed;       /* subscription name -> inbox */
    GHashTable *messages;      /* by ID */
    GHashTable *arrivals;      /* how often each destination has accepted each delivery */
    struct marker_index *markers;
    bool observed;        /* acceptances are seen late, so their order says nothing */
    bool inside;          /* the built-in sender has started, and beside it there is no other consumer */
    bool outsiders;       /* some recipient is not the built-in sender */
    const char *followed; /* the key of checker_follow, or NULL */
    struct traffic traffic;
};

/* A field of an entry: 0 if it is missing or of another type. */
int64_t entry_integer(const json_t *entry, const char *key);

/* A copy that lasts as long as the checker; NULL for NULL. */
const char *checker_keep(struct checker *checker, const char *text);

void tally_add(struct tally *tally, int64_t seq, const struct delivery *delivery);

/* These three make what they do not find. A new inbox is owed the retained events above `after`. */
struct recipient *checker_recipient(struct checker *checker, const char *name);
struct topic_state *checker_topic(struct checker *checker, const char *name);
struct inbox *checker_inbox(struct checker *checker, struct recipient *recipient, const char *topic,
                            int64_t after);

void inbox_owe(const struct checker *checker, struct inbox *inbox, struct item *item);

/* The index of the first delivery whose event is numbered above `after`. */
unsigned inbox_find(const struct inbox *inbox, int64_t after);

/* Moves the position forwards to the delivery at `end`. */
void inbox_pass(struct checker *checker, struct inbox *inbox, unsigned end, enum passage passage);

/* Notes the target's status for a call that carried the delivery, and returns whether that accepts it. */
bool delivery_answer(const struct checker *checker, struct delivery *delivery, int status);

/* Notes that one destination has now accepted the delivery `times` times. */
void delivery_accept(struct checker *checker, struct delivery *delivery, unsigned times);

/* Whether it needs nothing more: it was accepted, kept, or passed over on purpose. */
bool delivery_settled(const struct delivery *delivery);

bool item_retained(const struct item *item, int64_t at_ms);

/* These do nothing unless the event is followed (story.h). A note goes on from "Channel NAME". */
void story_begin(struct checker *checker, struct item *item, const json_t *entry);
void story_note(const struct checker *checker, const struct delivery *delivery, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
