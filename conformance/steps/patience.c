#include "conformance/steps/patience.h"

#include "base/instant.h"

/* A consumer that retries every few milliseconds lives through an hour hardly faster than a real one. */
#define REAL_MS SECONDS(5)

struct patience patience_begin(const struct loop *loop, int64_t most_ms)
{
    return (struct patience){.loop = loop,
                             .most_ms = most_ms,
                             .began_ms = loop_elapsed_ms(loop),
                             .skipped_ms = loop_skipped_ms(loop)};
}

int64_t patience_real_ms(const struct patience *patience)
{
    int64_t skipped_ms = loop_skipped_ms(patience->loop) - patience->skipped_ms;
    return loop_elapsed_ms(patience->loop) - patience->began_ms - skipped_ms;
}

int64_t patience_more_ms(const struct patience *patience, int64_t allowed_ms)
{
    if (allowed_ms >= patience->most_ms || patience_real_ms(patience) >= REAL_MS)
        return 0;
    return MIN(allowed_ms, patience->most_ms - allowed_ms);
}
