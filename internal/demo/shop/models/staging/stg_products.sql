select
    id as product_id,
    name,
    (price_cents / 100)::decimal(10, 2) as price
from {{ ref('raw_products') }}
