"""Splits, parses and formats SQL. The argument adds one kind of awkward input."""

import sys

import sqlparse

QUERY = """
select o.id, c.name as customer, sum(i.price * i.count) total, -- with tax
       case when o.paid then 'yes' else 'no' end
from orders o join customers c on c.id = o.customer left join items i on i.order_id = o.id
where o.placed between '2020-01-01' and '2021-01-01' and c.region in (1, 2, 3)
group by o.id, c.name order by total desc;
create procedure bump() begin if 1 > 0 then update stock set count = count + 1; end if; end;
"""
EXTRA = {"columns": "select " + ", ".join(f"c{n}" for n in range(1000)) + " from t", "comments": "-- note\n" * 500}

for _ in range(3):
    sqlparse.split(QUERY * 40)
    sqlparse.format(QUERY * 10, reindent=True)
    for statement in sqlparse.parse(QUERY * 10):
        statement.get_type()
    for name in sys.argv[1:]:
        sqlparse.parse(EXTRA[name])
