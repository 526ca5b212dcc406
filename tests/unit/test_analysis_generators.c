#include "analysis/source/generators.h"
#include "support/synthetic.h"

// Frames are "module!method". The application is "App"; a dynamic method has no module.
#define INIT "System.Private.CoreLib!System.Reflection.Emit.DynamicMethod.Init"
#define INVOKE "System.Private.CoreLib!System.Reflection.MethodBase.Invoke"
#define LOAD "System.Private.CoreLib!System.Runtime.Loader.AssemblyLoadContext.LoadFromStream"
#define LAZY "System.Private.CoreLib!System.Lazy<int>.CreateValue"
#define COMPILE "System.Linq.Expressions!System.Linq.Expressions.LambdaExpression.Compile"
#define BIND "System.Linq.Expressions!System.Runtime.CompilerServices.CallSiteBinder.BindCore"
#define REGEX "System.Text.RegularExpressions!"
#define JSON "System.Text.Json!"
#define EF "Microsoft.EntityFrameworkCore.Relational!"

static const struct {
    const char *frames[7];
    size_t site;
    const char *generator;
} cases[] = {
    {{INIT, "App!", "App!"}, 1, "Reflection.Emit"},
    {{INIT, COMPILE, LAZY, "System.Linq!", "App!"}, 4, "expression trees"},
    {{INIT, COMPILE, INVOKE, "App!"}, 3, "expression trees"},
    {{INIT, COMPILE, BIND, "App!"}, 3, "dynamic"},
    {{INIT, COMPILE, "!", BIND, "App!"}, 4, "expression trees"},
    {{INIT, INVOKE, "App!"}, 2, "reflection"},
    {{LOAD, "App!"}, 1, "assembly loading"},
    {{INIT, REGEX, "App!"}, 2, "Regex"},
    {{INIT, REGEX, "Parser!", "App!"}, 3, "Parser"},
    {{INIT, "Inner!", "Outer!", INVOKE, "App!"}, 4, "Inner"},
    {{INIT, COMPILE, "Injector!", EF, "Repository!", "App!"}, 5, "EF Core"},
    {{INIT, JSON, EF, "App!"}, 3, "EF Core"},
    {{INIT, JSON, "System.Net.Http.Json!", "App!"}, 3, "System.Text.Json"},
    {{INIT, JSON, "Cloud.Client!", "App!"}, 3, "Cloud.Client"},
    {{INIT, "Dapper!", "!", "Castle.Core!", "App!"}, 4, "Dapper"},
    {{INIT, "DapperLike!", "App!"}, 2, "DapperLike"},
    {{"App!"}, 0, ""},
    // With no frame of the application's.
    {{INIT, COMPILE, LAZY, "Router!", "Host!"}, 3, "expression trees"},
    {{INIT, "Router!", "Host!"}, 1, "Router"},
    {{INIT, JSON, "Microsoft.AspNetCore.Http!"}, 2, "System.Text.Json"},
    {{INIT, COMPILE, EF, LAZY}, 2, "EF Core"},
    {{INIT, INVOKE, LAZY}, 2, "reflection"},
    {{INIT, COMPILE}, 0, "expression trees"},
};

static struct frame_role role_of(const char *frame)
{
    struct span module = {(const uint8_t *)frame, strcspn(frame, "!")};
    return (struct frame_role){
        .generator = generator_of_method(module, span_of(frame + module.size + 1)),
        .module = module,
        .is_generated = !module.size,
        .is_mine = span_is(module, "App"),
    };
}

static void stacks_name_what_the_user_can_act_on(void **state)
{
    (void)state;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct frame_role roles[COUNT_OF(cases[i].frames)];
        size_t count = 0;
        for (; cases[i].frames[count]; count++)
            roles[count] = role_of(cases[i].frames[count]);
        struct attribution found = generators_attribute(roles, count);
        if (found.site != cases[i].site || !span_is(found.generator_name, cases[i].generator))
            fail_msg("case %zu: frame %zu, '%.*s'", i, found.site, (int)found.generator_name.size,
                     (const char *)found.generator_name.data);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(stacks_name_what_the_user_can_act_on)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
