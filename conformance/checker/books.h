/* The checker's books, for its own files only.
 *
 *   notice   an event as it was published
 *   party    a consumer's channel, under the name that the org knows it by
 *   account  what one party is owed from one topic
 *   debt     one notice in one account
 *   feed     one subscription, which belongs to an account
 *
 * Entries only record facts. A fate is worked out from them when it is asked for (cause.c). */
#pragma once

#include "base/json_text.h"
#include "conformance/checker/checker.h"
#include "conformance/checker/traffic.h"

struct story {
    GString *text;
    const struct topic_books *topics[]; /* ends with NULL */
};

struct notice {
    int64_t number, seq, expires_ms;
    const char *replay_id;
    const char *event_id;    /* or NULL */
    const char **record_ids; /* ends with NULL */
    unsigned record_count;
    unsigned moves; /* how often the org had moved before it */
    bool decodes;
    bool moved;          /* the org moved while it was still retained */
    struct story *story; /* NULL unless it is followed */
    struct debt *debts;  /* linked by `sibling` */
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

struct debt {
    struct notice *notice;
    struct account *account;
    struct debt *sibling;
    unsigned index; /* in its account */

    struct feed *feed;    /* the last to send it; NULL if none has */
    const char *withheld; /* the org's reason, or NULL */
    const struct feed *withheld_from;
    bool awaited;    /* sent, and the built-in sender has yet to take it in */
    unsigned flying; /* messages under way */
    unsigned queued; /* messages that wait for a retry */
    bool waived;     /* older than the start that the sender was making up for, so not owed after all */
    const struct debt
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
    const struct debt *debt;
};

struct account {
    struct party *party;
    const char *topic;
    int64_t opened_seq;
    GPtrArray *debts;
    unsigned passed;               /* the debts before this index lie behind its position */
    unsigned accepted_end;         /* one past the furthest debt accepted */
    struct crossing last_crossing; /* the position's last move forwards */
    GPtrArray *feeds;            /* the open ones that it still listens to: at most one managed and one not */
    const char *managed;         /* the subscription's name, or NULL */
    enum passage managed_latest; /* what a managed start at Latest would now mean */
    enum passage latest;         /* what its last start would have meant, had it been at Latest */
    bool queries;                /* it reads records, so nothing is ever sent to it */
    unsigned doubled_replies;    /* that carried a new event which another open feed had sent too */
    struct tally reordered, committed_ahead, leaked;
};

struct feed {
    struct account *account;
    int64_t seq; /* of its `subscribed` entry */
    bool open, managed;
    unsigned next; /* the index of the debt that it would send next */
};

struct party {
    const char *name;
    bool built_in;
    GHashTable *accounts; /* by topic */
    GHashTable *sent;     /* replay ID -> the first of the debts last sent with it */
    GHashTable *taken;    /* event ID -> the debt that last entered the flow with it */
    GHashTable *flying;   /* the set of its messages under way */
    const char *keepalive_id;
    struct account *keepalive_account;
    unsigned keepalive_end;
    const char *stale_id; /* the replay ID last refused, until it subscribes */
    struct tally stale;
};

struct topic_books {
    GPtrArray *notices, *accounts; /* both borrowed */
};

struct checker {
    int64_t read_seq;    /* checker_catch_up has read this far */
    int64_t put_off_seq; /* the first entry about events that it has put off reading, or 0 */
    int64_t seq, at_ms;  /* of the entry being read */
    GStringChunk *texts;
    GPtrArray *notices;
    unsigned moves;
    unsigned unmoved; /* the first notice since the last move */
    GPtrArray *accounts;
    GPtrArray *parties;
    GHashTable *party_names;
    GHashTable *topics;
    GHashTable *feeds;    /* by number */
    GHashTable *managed;  /* subscription name -> account */
    GHashTable *messages; /* by ID */
    GHashTable *arrivals; /* how often each destination has accepted each debt */
    struct marker_index *markers;
    bool observed;        /* acceptances are seen late, so their order says nothing */
    bool inside;          /* the built-in sender has started, and beside it there is no other consumer */
    bool outsiders;       /* some party is not the built-in sender */
    const char *followed; /* the key of checker_follow, or NULL */
    struct traffic traffic;
};

/* A field of an entry: 0 if it is missing or of another type. */
int64_t books_integer(const json_t *entry, const char *key);

/* A copy that lasts as long as the checker; NULL for NULL. */
const char *books_keep(struct checker *checker, const char *text);

void books_count(struct tally *tally, int64_t seq, const struct debt *debt);

/* These three make what they do not find. A new account is owed the retained events above `after`. */
struct party *books_party(struct checker *checker, const char *name);
struct topic_books *books_topic(struct checker *checker, const char *name);
struct account *books_account(struct checker *checker, struct party *party, const char *topic, int64_t after);

void account_owe(const struct checker *checker, struct account *account, struct notice *notice);

/* The index of the first debt whose event is numbered above `after`. */
unsigned account_find(const struct account *account, int64_t after);

/* Moves the position forwards to the debt at `end`. */
void account_pass(struct checker *checker, struct account *account, unsigned end, enum passage passage);

/* Notes the target's status for a call that carried the debt, and returns whether that accepts it. */
bool debt_answer(const struct checker *checker, struct debt *debt, int status);

/* Notes that one destination has now accepted the debt `times` times. */
void debt_accept(struct checker *checker, struct debt *debt, unsigned times);

/* Whether it needs nothing more: it was accepted, kept, or passed over on purpose. */
bool debt_settled(const struct debt *debt);

bool notice_retained(const struct notice *notice, int64_t at_ms);

/* These do nothing unless the event is followed (story.h). A note goes on from "Channel NAME". */
void story_begin(struct checker *checker, struct notice *notice, const json_t *entry);
void story_note(const struct checker *checker, const struct debt *debt, const char *format, ...)
    G_GNUC_PRINTF(3, 4);
