select
    id as parcel_id,
    order_id,
    carrier
from {{ ref('raw_parcels') }}
