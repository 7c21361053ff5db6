select
    date_trunc('month', signed_up_on) as month,
    count(*) as signups
from {{ ref('stg_customers') }}
group by 1
