#include "conformance/steps/patience.h"

#include "base/instant.h"

/* A consumer that retries every few milliseconds lives through an hour hardly faster than a real one. */
#define EFFORT_MS SECONDS(5)

struct patience patience_begin(const struct loop *loop, int64_t most_ms)
{
    return (struct patience){.loop = loop,
                             .most_ms = most_ms,
                             .began_ms = loop_elapsed_ms(loop),
                             .effort_ms = most_ms ? loop_effort_ms(loop) : 0};
}

int64_t patience_effort_ms(const struct patience *patience)
{
    return loop_effort_ms(patience->loop) - patience->effort_ms;
}

int64_t patience_more_ms(const struct patience *patience, int64_t allowed_ms)
{
    if (allowed_ms >= patience->most_ms || patience_effort_ms(patience) >= EFFORT_MS)
        return 0;
    return MIN(allowed_ms, patience->most_ms - allowed_ms);
}
