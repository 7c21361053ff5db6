select
    o.order_id,
    o.customer_id,
    o.ordered_on,
    o.quantity * p.price as amount,
    parcels.carrier
from {{ ref('stg_orders') }} as o
join {{ ref('stg_products') }} as p on p.product_id = o.product_id
left join {{ ref('stg_parcels') }} as parcels on parcels.order_id = o.order_id
