{% macro snowflake__cast(field, type) %}
  {% if type | lower in ('geography', 'geometry') %}to_{{ type | lower }}({{ field }}){% else %}{{ dbt.default__cast(field, type) }}{% endif %}
{% endmacro %}

{# try_cast takes only text, and cannot give a variant. #}
{% macro snowflake__safe_cast(field, type) %}
  {% if type | lower in ('geography', 'geometry') %} try_to_{{ type | lower }}({{ field }})
  {% elif type | lower == 'variant' %} {{ dbt.cast(field, type) }}
  {% else %} try_cast({{ dbt.string_literal(field) if field is number else field }} as {{ type }})
  {% endif %}
{% endmacro %}

{% macro snowflake__escape_single_quotes(expression) %}{{ _backslash_quotes(expression) }}{% endmacro %}
{% macro snowflake__bool_or(expression) %}boolor_agg({{ expression }}){% endmacro %}
{% macro snowflake__array_construct(inputs, data_type) %}array_construct({{ inputs | join(', ') }}){% endmacro %}

{% macro snowflake__right(string_text, length_expression) -%}
  {{ _empty_at_zero(length_expression, dbt.default__right(string_text, length_expression)) }}
{%- endmacro %}

{% macro snowflake__current_timestamp() %}convert_timezone('UTC', current_timestamp()){% endmacro %}
{% macro snowflake__snapshot_get_time() %}to_timestamp_ntz({{ current_timestamp() }}){% endmacro %}
{% macro snowflake__current_timestamp_backcompat() %} current_timestamp::{{ type_timestamp() }} {% endmacro %}

{% macro snowflake__current_timestamp_in_utc_backcompat() %}
  convert_timezone('UTC', current_timestamp::{{ type_timestamp() }})::{{ type_timestamp() }}
{% endmacro %}
