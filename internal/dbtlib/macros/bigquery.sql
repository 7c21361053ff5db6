{# Unit tests cast their fixtures with this, so a field can also be a list or a dict. #}
{% macro bigquery__safe_cast(field, type) %}
  {%- set lowered = type | lower %}
  {%- if lowered.startswith('array') and field is sequence and field is not string and field is not mapping and field %}
    {%- set element = lowered[6:-1] -%}
    (select array_agg(safe_cast(i as {{ element }})) from unnest(
      {%- if _is_written_unquoted(element) %}[{{ field | map('trim', '"') | map('trim', "'") | join(', ') }}]{% else %}{{ field }}{% endif -%}
    ) i)
  {%- elif lowered == 'json' and field is mapping -%} safe_cast(json {{ dbt.string_literal(tojson(field)) }} as json)
  {%- else -%} safe_cast({{ field | trim('"') | trim("'") if _is_written_unquoted(lowered) else field }} as {{ type }})
  {%- endif %}
{%- endmacro %}

{% macro _is_written_unquoted(type) %}{{ return(type == 'geography' or type.startswith('struct')) }}{% endmacro %}

{% macro bigquery__string_literal(value) %}'''{{ value }}'''{% endmacro %}
{% macro bigquery__escape_single_quotes(expression) %}{{ _backslash_quotes(expression) }}{% endmacro %}
{% macro bigquery__hash(field) %}to_hex({{ dbt.default__hash(field) }}){% endmacro %}
{% macro bigquery__position(substring_text, string_text) %} strpos({{ string_text }}, {{ substring_text }}){% endmacro %}
{% macro bigquery__right(string_text, length_expression) %}{{ _right_by_substr(string_text, length_expression) }}{% endmacro %}

{% macro bigquery__split_part(string_text, delimiter_text, part_number) %}
  {%- set offset = _part_from_end(string_text, delimiter_text, part_number, 0) if part_number < 0 else part_number - 1 %}
  split({{ string_text }}, {{ delimiter_text }})[safe_offset({{ offset }})]
{% endmacro %}

{% macro bigquery__except() %} except distinct {% endmacro %}
{% macro bigquery__intersect() %} intersect distinct {% endmacro %}
{% macro bigquery__bool_or(expression) %}logical_or({{ expression }}){% endmacro %}
{% macro bigquery__array_append(array, new_element) %}{{ _append_by_concat(array, new_element) }}{% endmacro %}
{% macro bigquery__array_concat(array_1, array_2) %}array_concat({{ array_1 }}, {{ array_2 }}){% endmacro %}
{% macro bigquery__array_construct(inputs, data_type) %} {% if not inputs %}ARRAY<{{ data_type }}>{% endif %}[{{ inputs | join(', ') }}] {% endmacro %}

{% macro bigquery__listagg(measure, delimiter_text, order_by_clause, limit_num) -%}
  string_agg({{ measure }}, {{ delimiter_text }} {{ order_by_clause or '' }}{{ ' limit ' ~ limit_num if limit_num }})
{%- endmacro %}

{% macro bigquery__current_timestamp() %}current_timestamp(){% endmacro %}
{% macro bigquery__current_timestamp_backcompat() %}current_timestamp{% endmacro %}
{% macro bigquery__date(year, month, day) %}date({{ year }}, {{ month }}, {{ day }}){% endmacro %}
{% macro bigquery__date_trunc(datepart, date) %}timestamp_trunc(cast({{ date }} as timestamp), {{ datepart }}){% endmacro %}

{% macro bigquery__dateadd(datepart, interval, from_date_or_timestamp) %}
  datetime_add(cast({{ from_date_or_timestamp }} as datetime), interval {{ interval }} {{ datepart }})
{% endmacro %}

{% macro bigquery__datediff(first_date, second_date, datepart) %}
  datetime_diff(cast({{ second_date }} as datetime), cast({{ first_date }} as datetime), {{ datepart }})
{% endmacro %}

{% macro bigquery__snapshot_hash_arguments(args) -%}
  to_hex(md5(concat({% for value in args %}{{ ", '|', " if not loop.first }}coalesce(cast({{ value }} as string), ''){% endfor %})))
{%- endmacro %}

{% macro bigquery__test_unique(model, column_name) %}
  with dbt_test__target as (select {{ column_name }} as unique_field from {{ model }} where {{ column_name }} is not null)
  select unique_field, count(*) as n_records from dbt_test__target group by unique_field having count(*) > 1
{% endmacro %}
