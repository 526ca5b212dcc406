using System;
using System.Linq.Expressions;

public static class Rules
{
    public static int Apply(Expression<Func<int>> rule)
    {
        return rule.Compile()();
    }
}
