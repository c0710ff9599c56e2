#include "conformance/explore/shrink.h"

struct shrinking {
    struct node *steps;
    const struct shrinker *shrinker;
    bool progressed;
};

/* Tries the list with `count` steps from `first` replaced by `step`, which may be NULL. */
static bool try_splice(struct shrinking *shrinking, unsigned first, unsigned count, const struct node *step)
{
    g_autoptr(Node) candidate = node_new(NODE_LIST, shrinking->steps);
    for (unsigned i = 0; i < shrinking->steps->count; i++)
        if (i == first && step)
            node_append(candidate, node_ref(step));
        else if (i < first || i >= first + count)
            node_append(candidate, node_ref(node_at(shrinking->steps, i)));
    if (!shrinking->shrinker->still_fails(candidate, shrinking->shrinker->data))
        return false;
    node_unref(shrinking->steps);
    shrinking->steps = g_steal_pointer(&candidate);
    shrinking->progressed = true;
    return true;
}

/* Runs of steps of every length go, since a `stop` often cannot go without its `start`. */
static void drop_steps(struct shrinking *shrinking)
{
    for (unsigned length = MAX(shrinking->steps->count / 2, 1); length > 0;
         length -= length > 4 ? length / 2 : 1)
        for (unsigned first = 0; first + length <= shrinking->steps->count;)
            if (!try_splice(shrinking, first, length, NULL))
                first += length > 4 ? length : 1;
}

/* A new tree that lacks the `*skip`th key of `map`, counting depth first; NULL if it has fewer. */
static struct node *without_nth_key(const struct node *map, unsigned *skip)
{
    node_foreach (node_is(map, NODE_MAP) ? map : NULL, entry) {
        if ((*skip)-- == 0)
            return node_without(map, entry->key->text);
        struct node *smaller = without_nth_key(entry->value, skip);
        if (smaller) {
            struct node *copy = node_merge(map, &(struct node){NODE_MAP});
            node_put(copy, entry->key->text, smaller);
            return copy;
        }
    }
    return NULL;
}

static void drop_keys(struct shrinking *shrinking, unsigned index)
{
    for (unsigned nth = 1;;) { /* the first key is the step's own */
        unsigned skip = nth;
        g_autoptr(Node) smaller = without_nth_key(node_at(shrinking->steps, index), &skip);
        if (!smaller)
            return;
        if (!try_splice(shrinking, index, 1, smaller))
            nth++;
    }
}

struct node *shrink_steps(const struct shrinker *shrinker, const struct node *steps)
{
    struct shrinking shrinking = {node_ref(steps), shrinker};
    drop_steps(&shrinking);
    for (unsigned i = 0; i < shrinking.steps->count; i++) {
        const struct node *plainer = shrinker->plainer(node_at(shrinking.steps, i), shrinker->data);
        if (plainer)
            try_splice(&shrinking, i, 1, plainer);
    }
    do {
        shrinking.progressed = false;
        drop_steps(&shrinking);
        for (unsigned i = 0; i < shrinking.steps->count; i++)
            drop_keys(&shrinking, i);
    } while (shrinking.progressed);
    return shrinking.steps;
}
