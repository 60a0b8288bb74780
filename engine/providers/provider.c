#include "engine/providers/provider.h"

const struct provider *provider_for(const struct model *model)
{
    static const struct provider *const providers[MODEL_API_UNSUPPORTED + 1] = {
#define PROVIDER(api, name) [api] = &name##_provider,
#include "engine/providers/providers.def"
#undef PROVIDER
    };
    return providers[model->api];
}
