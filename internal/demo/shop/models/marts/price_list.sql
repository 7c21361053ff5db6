select
    name,
    price
from {{ ref('stg_products') }}
