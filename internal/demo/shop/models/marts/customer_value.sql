select
    c.customer_id,
    c.email,
    coalesce(sum(o.amount), 0) as total_spent
from {{ ref('stg_customers') }} as c
left join {{ ref('orders') }} as o on o.customer_id = c.customer_id
group by c.customer_id, c.email
