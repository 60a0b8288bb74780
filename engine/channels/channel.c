#include "engine/channels/channel.h"

const struct channel *channel_find(struct str name)
{
    static const struct channel *const channels[] = {
#define CHANNEL(name) &name##_channel,
#include "engine/channels/channels.def"
#undef CHANNEL
    };
    for (size_t i = 0; i < COUNT_OF(channels); i++) {
        if (str_is(name, channels[i]->name))
            return channels[i];
    }
    return NULL;
}

void api_request_release(struct api_request *request)
{
    buf_release(&request->body);
    arena_release(&request->arena);
}

void send_exchange_release(struct send_exchange *exchange)
{
    api_request_release(&exchange->request);
    arena_release(&exchange->arena);
}
