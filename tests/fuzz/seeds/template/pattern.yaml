a: &a {b: [x, "${a.b[0]}", "$${text}"], n: 1.5}
c: {$contains: x, $gte: 5m, $not: {$type: string}}
d: {$xpath: {/r/e: 1}}
e: {<<: *a, f: {$exact: {g: null}}}
