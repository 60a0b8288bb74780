/* What the errors of real providers mean, in their own words. */
#include "tests/unit/unit.h"

#include "engine/providers/failure.h"

#define SAYS(message) "{\"error\":{\"message\":\"" message "\"}}"
#define CODED(code, message) "{\"error\":{\"code\":" code ",\"message\":\"" message "\"}}"
#define GEMINI_429(quota)                                                                          \
    "[{\"error\":{\"code\":429,\"message\":\"You exceeded your current quota, please check your "  \
    "plan and billing details.\",\"details\":[{\"violations\":[{\"quotaId\":\"" quota "\"}]},"     \
    "{\"retryDelay\":\"37.5s\"}]}}]"

static const struct sample {
    long status;
    const char *body;
    enum failure_kind kind;
    uint32_t lower_cap;
    int64_t wait_ms;
} samples[] = {
    {400, SAYS("prompt is too long: 213462 tokens > 200000 maximum"), FAILURE_OVERFLOW, 0, 0},
    {400, "{\"code\":\"x\",\"error\":\"This model's maximum prompt length is 3000\"}",
     FAILURE_OVERFLOW, 0, 0},
    {400, CODED("\"1261\"", "提示词超长"), FAILURE_OVERFLOW, 0, 0},
    {500, SAYS("Context size has been exceeded."), FAILURE_OVERFLOW, 0, 0},
    {400, "Input is too long for requested model.", FAILURE_OVERFLOW, 0, 0},
    {413, "<html>Request Entity Too Large</html>", FAILURE_OVERFLOW, 0, 0},
    {400,
     "{\"error\":{\"message\":\"Provider returned error\",\"metadata\":{\"raw\":\"exceeds the "
     "context window\"}}}",
     FAILURE_OVERFLOW, 0, 0},
    {400,
     SAYS("This model's maximum context length is 8192 tokens. However, you requested 33000 tokens "
          "(1000 in the messages, 32000 in the completion)."),
     FAILURE_OVERFLOW, 8000, 0},

    {402, SAYS("You requested up to 32000 tokens, but can only afford 4000."), FAILURE_NO_CREDIT,
     3000, 0},
    {402, SAYS("You requested up to 32000 tokens, but can only afford 12."), FAILURE_NO_CREDIT, 0,
     0},
    {413,
     CODED("\"rate_limit_exceeded\"",
           "Request too large on tokens per minute (TPM): Limit 8000, Requested 36000"),
     FAILURE_OVERFLOW, 3000, 0},
    {429, SAYS("Request too large on tokens per min (TPM): Limit 30000, Requested 90000."),
     FAILURE_OVERFLOW, 1024, 0},
    {400, SAYS("max_tokens: 32000 > 8192, which is the maximum for claude-3-5-haiku-20241022"),
     FAILURE_REJECTED, 8192, 0},
    {400, SAYS("Invalid max_tokens value, the valid range of max_tokens is [1, 8192]"),
     FAILURE_REJECTED, 8192, 0},
    {400, SAYS("Invalid max_tokens for the model gpt-4o-2024-05-13: at most 4096"),
     FAILURE_REJECTED, 4096, 0},

    {429, SAYS("Limit 6000, Used 5000, Requested 2000. Please try again in 1m2.5s."),
     FAILURE_RATE_LIMITED, 0, 62501},
    {429, SAYS("Please try again in 250ms."), FAILURE_RATE_LIMITED, 0, 251},
    {429, SAYS("Too many tokens. Please retry after 20 seconds."), FAILURE_RATE_LIMITED, 0, 20001},
    {429, GEMINI_429("GenerateRequestsPerMinutePerProject"), FAILURE_RATE_LIMITED, 0, 37501},
    {429, GEMINI_429("GenerateRequestsPerDayPerProject"), FAILURE_NO_CREDIT, 0, 37501},
    {429, CODED("\"insufficient_quota\"", "You exceeded your current quota"), FAILURE_NO_CREDIT, 0,
     0},
    {400, SAYS("Your credit balance is too low to access the Anthropic API."), FAILURE_NO_CREDIT, 0,
     0},
    {400, SAYS("API key not valid. Please pass a valid API key."), FAILURE_BAD_KEY, 0, 0},
    {400, CODED("\"content_filter\"", "The response was filtered"), FAILURE_FILTERED, 0, 0},
    {400, SAYS("ThrottlingException: Too many tokens, please wait before trying again."),
     FAILURE_RATE_LIMITED, 0, 0},
    {403, SAYS("Rate limit of 15 per 60s exceeded. Please wait 12 seconds."), FAILURE_RATE_LIMITED,
     0, 12001},
    {429, SAYS("Try again in a moment. Your quota will reset after 39s."), FAILURE_RATE_LIMITED, 0,
     39001},
    {429, "{\"error\":{\"metadata\":{\"raw\":\"{\\\"retryDelay\\\": \\\"7s\\\"}\"}}}",
     FAILURE_RATE_LIMITED, 0, 7001},
    {429, "{\"error\":{\"retry_after_ms\":1500}}", FAILURE_RATE_LIMITED, 0, 1501},
    {429, "{\"retryAfter\":\"3\"}", FAILURE_RATE_LIMITED, 0, 3001},
    {500, SAYS("insufficient balance (1008)"), FAILURE_NO_CREDIT, 0, 0},
    {403, CODED("\"insufficient_user_quota\"", "用户额度不足"), FAILURE_NO_CREDIT, 0, 0},
    {403, SAYS("Key limit exceeded (total limit)."), FAILURE_NO_CREDIT, 0, 0},
    {400, SAYS("Budget has been exceeded! Current cost: 10.2"), FAILURE_NO_CREDIT, 0, 0},
    {403, "{\"Message\":\"Authentication failed: Please make sure your API Key is valid.\"}",
     FAILURE_BAD_KEY, 0, 0},
    {400, SAYS("Content Exists Risk"), FAILURE_FILTERED, 0, 0},
    {422, SAYS("`inputs` tokens + `max_new_tokens` must be <= 8193. Given: 900 and 32000"),
     FAILURE_OVERFLOW, 8000, 0},
    {400,
     SAYS("It has a maxOutputTokens value of 32000 but the supported range is from 1 (inclusive) "
          "to 8193 (exclusive)."),
     FAILURE_REJECTED, 8192, 0},
    {400, SAYS("The maximum tokens you requested exceeds the model limit of 4096."),
     FAILURE_REJECTED, 4096, 0},
    {400, SAYS("max_tokens must be at most 8,192 (request a9-20481-c3)"), FAILURE_REJECTED, 8192,
     0},
    {400, SAYS("max_tokens must be in [1,8192]"), FAILURE_REJECTED, 8192, 0},
    {404, SAYS("The model does not exist"), FAILURE_REJECTED, 0, 0},
    {529, SAYS("Overloaded"), FAILURE_OUTAGE, 0, 0},
    {500, "", FAILURE_SERVER_ERROR, 0, 0},
};

static void each_error_is_understood(UNUSED void **state)
{
    AUTO(arena_release) struct arena arena = {0};
    const struct failed_request request = {&(struct strs){0}, .cap = 32000, .bytes = 4000};
    for (const struct sample *sample = samples; sample < samples + COUNT_OF(samples); sample++) {
        struct failure failure =
            failure_from_answer(&arena, sample->status, str_from(sample->body), &request);
        if (failure.kind != sample->kind || failure.lower_cap != sample->lower_cap ||
            failure.retry_after_ms != sample->wait_ms)
            fail_msg("%s: kind %d, cap %u, wait %ld", sample->body, failure.kind, failure.lower_cap,
                     (long)failure.retry_after_ms);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(each_error_is_understood)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
