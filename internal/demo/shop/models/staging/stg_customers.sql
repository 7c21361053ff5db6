select
    id as customer_id,
    email,
    country,
    signed_up_on
from {{ ref('raw_customers') }}
