/* GET /chat. The page is one document that may load nothing and run no script but its own. */
#include "engine/gateway/webchat/mount.h"

#include "stdlib/base/random.h"

enum { NONCE_BYTES = 16 };

EMBED(webchat_html, "engine/gateway/webchat/chat.html");
EMBED(webchat_style, "engine/gateway/webchat/chat.css");
EMBED(webchat_script, "engine/gateway/webchat/chat.js");

void webchat_page(const struct api_call *call)
{
    struct http_request *http = call->http;
    const char *nonce = random_hex(&http->arena, NONCE_BYTES).ptr;
    const char *end_of_head = strstr(webchat_html, "</head>");
    AUTO(buf_release) struct buf page = {0};
    buf_add(&page, (struct str){webchat_html, (size_t)(end_of_head - webchat_html)});
    buf_printf(&page,
               "<style nonce=\"%s\">%s</style><script type=\"module\" nonce=\"%s\">%s</script>%s",
               nonce, webchat_style, nonce, webchat_script, end_of_head);
    http_add_header(http, "Content-Security-Policy",
                    arena_printf(&http->arena,
                                 "default-src 'none'; script-src 'nonce-%s'; style-src 'nonce-%s'; "
                                 "connect-src 'self'; img-src data:; base-uri 'none'; "
                                 "form-action 'none'; frame-ancestors 'self'",
                                 nonce, nonce));
    http_add_header(http, "Referrer-Policy", STR("no-referrer"));

    bool open =
        call->caller >= CALLER_OPERATOR || call->runtime->deployment->settings->webchat_public;
    if (!open)
        http_add_header(http, "WWW-Authenticate", STR("Bearer"));
    http_answer(http, open ? 200 : 401, "text/html; charset=utf-8", buf_str(&page));
}
