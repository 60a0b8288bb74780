#include "engine/worker/repetition.h"

#include "stdlib/base/hash.h"

/* With the same results, the third round is warned of and the fifth is the last. With new ones, as
 * when paging through a list, it is the ninth and the seventeenth. */
enum { SAME_RESULTS = 4, NEW_RESULTS = 1, WARN_AT = 8, STOP_AT = 16, WAITING_MS = 5000 };

enum repetition_verdict repetition_judge(struct repetition *repetition, const struct parts *calls,
                                         const struct messages *results, int64_t took_ms)
{
    struct round_digest round = {1, 1};
    VEC_EACH (call, calls)
        round.calls = hash_str(call->text, hash_str(call->name, round.calls));
    VEC_EACH (result, results) {
        VEC_EACH (part, &result->parts)
            round.results = hash_str(str_or(part->text, part->base64), round.results);
    }
    struct round_digest *recent = repetition->recent;
    const struct round_digest *twin = recent[0].calls == round.calls ? &recent[0] : &recent[1];
    if (twin->calls != round.calls || took_ms >= WAITING_MS)
        repetition->score = 0;
    else
        repetition->score += twin->results == round.results ? SAME_RESULTS : NEW_RESULTS;
    recent[1] = recent[0];
    recent[0] = round;
    if (repetition->score >= STOP_AT)
        return REPETITION_STOP;
    return repetition->score >= WARN_AT ? REPETITION_WARN : REPETITION_NONE;
}
