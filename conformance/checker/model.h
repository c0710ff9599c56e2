/* What the checker has learnt from the journal, for its own files only.
 *
 *   item        something to be moved: an event, a row of a query, a POST or a record of an upload
 *   recipient   a consumer's channel, under the name that the org knows it by
 *   inbox       what one recipient is owed from one topic, query or address
 *   delivery    one item in one inbox
 *   gap         the time for which an inbox had no subscription, and how that ended
 *
 * Entries only record facts. A fate is worked out from them when it is asked for (cause.c). */
#pragma once

#include "base/json_text.h"
#include "conformance/checker/fate.h"
#include "conformance/checker/traffic.h"

struct story {
    GString *text;
    const struct topic_state *topics[]; /* ends with NULL */
};

struct item {
    enum item_kind kind;
    unsigned serial;               /* its place among all items */
    int64_t seq;                   /* of the entry that first tells of it */
    int64_t step_seq, written_seq; /* of the step and the save that raised an event, or 0 */
    int64_t number;                /* the org's for an event; from 1 within its upload for a record */
    int64_t published_ms, published_timer_ms, expires_ms;
    const char *replay_id;   /* NULL unless it is an event */
    const char *event_id;    /* or NULL */
    const char *bare_change; /* the type of a change event without a marker of its own, or NULL */
    const char *object;      /* of a row or a record */
    const char *external_id; /* of a record, or NULL */
    const char *digest;      /* of a row's values */
    const char **record_ids; /* ends with NULL */
    unsigned record_count;
    unsigned moves; /* how often the org had moved before it */
    bool decodes;
    bool is_child;               /* a record below a root, whose `number` it has */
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

/* Why a subscription did not go on from where the one before it had got to. */
enum restart {
    RESTART_UNKNOWN,
    RESTART_FIRST,       /* there was none before it */
    RESTART_RESET,       /* the channel is set to forget its position */
    RESTART_NO_POSITION, /* it had not saved one yet */
    RESTART_TOO_OLD,     /* maxPositionAge */
    RESTART_EXPIRED,
    RESTART_MOVED,
};

/* The times are the calendar's. */
struct gap {
    int64_t seq;            /* at which it opened */
    int64_t from_ms, to_ms; /* `to_ms` is GAP_OPEN until a subscription ends the gap */
    const char *error;      /* the built-in sender's last one in it, or NULL */
    const char *start;      /* the `from` of that subscription */
    enum restart restart;
    int64_t position_age_ms, retention_ms; /* with RESTART_EXPIRED */
};
#define GAP_OPEN INT64_MAX

struct crossing {
    enum passage passage;
    int64_t seq;
    const struct gap *gap; /* the last one before it */
    bool sent;             /* the event had been sent by then */
    bool retained;         /* and could still have been replayed */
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
    unsigned index;     /* in its inbox */
    unsigned last_note; /* see trail.c */
    bool came_in_gap;   /* the inbox had no subscription when it was published */

    struct subscription_state *subscription; /* the last to send it; NULL if none has */
    const char *withheld;                    /* the org's reason, or NULL */
    const struct subscription_state *withheld_from;
    unsigned sends;
    bool is_replayed; /* it is counted in its inbox's `replayed` */
    bool awaited;     /* sent or selected, and the built-in sender has yet to take it in */
    unsigned flying;  /* messages under way */
    unsigned queued;  /* messages that wait for a retry */
    bool waived;      /* not owed: it is older than the channel's start, or another item stands for it */
    const struct delivery
        *original; /* the earlier event with its event ID, if it was passed over as a repeat of that */
    enum ending ending;
    const char *error;      /* of a failed try, or NULL */
    bool tried;             /* it has been seen at the target */
    int refusal;            /* the target's last status other than 2xx, or 0 */
    unsigned refusals;      /* how many such answers there were */
    GSList *lacking;        /* of struct destination: those that turned it down, and do not have it since */
    bool is_put_away;       /* it is counted as delivered, and left out of its inbox's `watched` */
    const char *unsent;     /* the step that its flow has yet to send it through, or NULL */
    bool lacks_parts;       /* it was split, and not every part has been sent */
    bool awaits_parts;      /* some of its parts have not come out of a queue */
    bool missed;            /* a row that a run would have read, had the channel not been stopped */
    bool whole;             /* some try ended with none lacking */
    const char *basket;     /* in which a record waits, or NULL */
    const char *org_error;  /* why the org did not write a record, or NULL */
    bool set_aside;         /* dead-lettered by a safeguard */
    bool dead_lettered;     /* or, for an outside consumer, reported as undecodable */
    unsigned accepted;      /* the most that any one destination has accepted it */
    unsigned *shares;       /* the same for each record of a merged event, or NULL */
    unsigned records_owing; /* the shares that are still 0 */

    enum { REPEAT_IN_TRY, REPEAT_RETRIED, REPEAT_RESENT } repeat; /* how it came to be accepted twice */
    const struct gap *repeat_gap; /* with REPEAT_RESENT, the one before the subscription that sent it again */
    struct crossing crossing;
};

/* Where a flow hands something: a path of the target, or a step that writes to the org. */
struct destination {
    const char *name;
    guint content; /* equal for the same body, or for a write to the same object */
    guint values;  /* equal for the same body, or for the same write */
    const struct message_state *message;
    unsigned try;
};

/* The first of some events or requests, and their number. */
struct tally {
    int64_t count, seq;
    const struct delivery *delivery;
};

enum { REPLAY_STORM_SENDS = 10 };

struct inbox {
    struct recipient *recipient;
    const char *topic;
    int64_t opened_seq;
    GPtrArray *deliveries;
    GPtrArray *watched;    /* those that were not simply delivered when last asked; borrowed */
    size_t put_away;       /* the number of the others */
    bool is_shuffled;      /* `watched` is out of order */
    GPtrArray *gaps;       /* oldest first; an inbox of events begins with one */
    GHashTable *latest_of; /* a row's ID or a record's external ID -> its newest delivery; NULL for events */
    const char *committed_id;      /* or NULL */
    unsigned passed;               /* the deliveries before this index lie behind its position */
    unsigned accepted_end;         /* one past the furthest delivery accepted */
    struct crossing last_crossing; /* the position's last move forwards */
    GPtrArray *subscriptions;    /* the open ones that it still listens to: at most one managed and one not */
    const char *managed;         /* the subscription's name, or NULL */
    bool is_on_detour;           /* the built-in sender reads that subscription's topic directly */
    enum passage managed_latest; /* what a managed start at Latest would now mean */
    enum passage latest;         /* what its last start would have meant, had it been at Latest */
    bool queries;                /* it reads records, so nothing is ever sent to it */
    unsigned doubled_replies;    /* that carried a new event which another open subscription had sent too */
    struct tally reordered, committed_ahead, leaked;
    struct tally replayed; /* the events that have been sent REPLAY_STORM_SENDS times, though accepted */
    int64_t repeats;       /* how often in all the org has sent an event that had been accepted */
};

struct subscription_state {
    struct inbox *inbox;
    int64_t seq;           /* of its `subscribed` entry */
    const struct gap *gap; /* which it ended */
    bool open, managed;
    unsigned next; /* the index of the delivery that it would send next */
};

/* From a start of the built-in sender's channel to its stop. */
struct uptime {
    int64_t from_ms, to_ms;             /* on the calendar; `to_ms` is GAP_OPEN while it runs */
    int64_t from_timer_ms, to_timer_ms; /* time that it has really had */
    bool killed;
};

/* One run of the flow, with its retries. */
struct message_state {
    const char *id;
    struct recipient *recipient;
    GPtrArray *deliveries;       /* borrowed: an event, a POST, or rows */
    struct delivery *post;       /* that it began as, or NULL */
    struct upload_state *upload; /* the last that it made, or NULL */
    guint content;               /* of the body that it came with */
    unsigned try;                /* how many tries have finished */
    bool flying, queued;
    unsigned entries;   /* how many places it has in queues */
    bool is_divided;    /* its parts were queued one by one, so each is sent in a try of its own */
    bool has_lost_part; /* one of those ran out of retries, or was swallowed by a handler */
    bool handling;      /* it is inside an `onError` */
    bool falls_back;    /* a route has chosen its send since the last one was turned down */
};

/* The records of one upload, however often it is sent. All deliveries are borrowed. */
struct upload_state {
    struct inbox *inbox;
    bool borne;         /* an event or a row stands for it, so only its records in trouble are owed */
    GPtrArray *roots;   /* each an array of deliveries: the root, then those of its children that are known */
    unsigned next_root; /* the first that the org has not taken in this try */
};

/* The roots of an upload that wait in one basket. */
struct basket_state {
    struct upload_state *upload;
    unsigned next_root, end_root;
};

struct recipient {
    const struct checker *checker;
    const char *name;
    bool built_in;
    bool safeguards, resets, polls, ages; /* its settings; `ages` is maxPositionAge */
    const char *topic;                    /* that it was set to read at its last start, or NULL */
    GArray *uptimes;
    unsigned kills;        /* of an outside consumer by the scenario, each of which may cost a repeat */
    int64_t position_seq;  /* the last entry at which it had saved a position; INT64_MAX while it has one */
    const char *error;     /* its last in receiving, until it subscribes or takes an event in; or NULL */
    bool has_unread_rows;  /* that no completed run has come after */
    const char *run_error; /* why its last run did not complete, or NULL */
    GHashTable *inboxes;   /* by topic */
    GHashTable *sent;      /* replay ID -> the first of the deliveries last sent with it */
    GHashTable *taken;     /* event ID -> the delivery that last entered the flow with it */
    GHashTable *flying;    /* the set of its messages under way */
    const char *keepalive_id;
    int64_t keepalive_ms;
    unsigned keepalive_moves;
    struct inbox *keepalive_inbox;
    unsigned keepalive_end;
    const char *stale_id; /* the replay ID last refused, until it subscribes */
    struct tally stale;
};

struct topic_state {
    GPtrArray *items, *inboxes; /* both borrowed */
};

struct checker {
    int64_t read_seq;             /* checker_catch_up has read this far */
    int64_t put_off_seq;          /* the first entry about events that it has put off reading, or 0 */
    int64_t seq, at_ms, timer_ms; /* of the entry being read */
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
    GHashTable *uploads;       /* by the address and the digest of a POST, or else by message ID */
    GHashTable *baskets;       /* by ID */
    GHashTable *arrivals;      /* how often each destination has accepted each delivery */
    struct marker_index *markers;
    int64_t unrecognised_seq; /* the last call from an outside consumer in which no event was found, or 0 */
    struct trail *trail;
    bool silenced;        /* a fault has made a stream go silent */
    bool owes_events;     /* somebody is owed some */
    bool observed;        /* acceptances are seen late, so their order says nothing */
    bool inside;          /* the built-in sender has started, and beside it there is no other consumer */
    bool outsiders;       /* some recipient is not the built-in sender */
    const char *remedies; /* the lines of the `remedies` entry, or NULL */
    const char *followed; /* the key of checker_follow, or NULL */
    struct traffic traffic;
};

/* A field of an entry: 0 if it is missing or of another type. */
int64_t entry_integer(const json_t *entry, const char *key);

/* A copy that lasts as long as the checker; NULL for NULL. */
const char *checker_keep(struct checker *checker, const char *text);

void tally_add(struct tally *tally, int64_t seq, const struct delivery *delivery);

/* Appends an item of which the entry being read is the first to tell, with room for so many record IDs. */
struct item *checker_add_item(struct checker *checker, enum item_kind kind, size_t records);

/* These three make what they do not find. A new inbox is owed the retained events above `after`; it holds the
 * older ones too, waived, in case they are sent after all. */
struct recipient *checker_recipient(struct checker *checker, const char *name);
struct topic_state *checker_topic(struct checker *checker, const char *name);
struct inbox *checker_inbox(struct checker *checker, struct recipient *recipient, const char *topic,
                            int64_t after);

/* The same for an inbox of anything but events. */
struct inbox *checker_record_inbox(struct checker *checker, struct recipient *recipient, const char *name);

struct delivery *inbox_owe(const struct checker *checker, struct inbox *inbox, struct item *item);

/* The newest gap, which is open unless there is a subscription. NULL in an inbox of anything but events. */
struct gap *inbox_gap(const struct inbox *inbox);

/* Whether it is the built-in sender's, and still waits for its first subscription. */
bool inbox_never_subscribed(const struct inbox *inbox);

/* Opens a gap, unless one is open. */
void inbox_open_gap(const struct checker *checker, struct inbox *inbox);

/* The index of the first delivery whose event is numbered above `after`. */
unsigned inbox_find(const struct inbox *inbox, int64_t after);

/* Moves the position forwards to the delivery at `end`. */
void inbox_pass(struct checker *checker, struct inbox *inbox, unsigned end, enum passage passage);

/* Something has happened to it that may end its being simply delivered. */
void delivery_watch(struct delivery *delivery);

/* Notes the target's status for a call that carried the delivery, and returns whether that accepts it. */
bool delivery_answer(const struct checker *checker, struct delivery *delivery, int status);

/* Notes that one destination has now accepted the delivery `times` times. */
void delivery_accept(struct checker *checker, struct delivery *delivery, unsigned times);

/* Whether all of it was accepted, by every destination that it was offered to. */
bool delivery_arrived(const struct delivery *delivery);

/* Whether it needs nothing more: it was accepted, kept, or passed over on purpose. */
bool delivery_settled(const struct delivery *delivery);

bool item_retained(const struct item *item, int64_t at_ms);

/* Appends such as "Event 4 (replay ID 17)" or "Row 001... of Account". */
void item_append_name(const struct item *item, const struct inbox *inbox, GString *out);

/* These add to the trail (trail.h) and, if the item is followed, to its story (story.h). A note goes on from
 * "Channel NAME". */
void story_begin(struct checker *checker, struct item *item, const json_t *entry);
void story_begin_record(struct checker *checker, const struct delivery *delivery);
void story_note_org(const struct checker *checker, const struct item *item, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
void story_note(const struct checker *checker, struct delivery *delivery, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
