{% macro redshift__length(expression) %} len({{ expression }}){% endmacro %}
{% macro redshift__array_append(array, new_element) %}{{ _append_by_concat(array, new_element) }}{% endmacro %}
{% macro redshift__array_concat(array_1, array_2) %}array_concat({{ array_1 }}, {{ array_2 }}){% endmacro %}
{% macro redshift__array_construct(inputs, data_type) %}array({{ inputs | join(', ') }}){% endmacro %}

{% macro redshift__cast_bool_to_text(field) %}
  case {% for truth in ('true', 'false') %}when {{ field }} is {{ truth }} then '{{ truth }}' {% endfor %}end::text
{% endmacro %}

{# Redshift cannot slice an aggregate, so a limit cuts the joined text with a pattern. #}
{% macro redshift__listagg(measure, delimiter_text, order_by_clause, limit_num) %}
  {%- set joined = dbt.default__listagg(measure, delimiter_text, order_by_clause) %}
  {%- if not limit_num %}{{ return(joined) }}{% endif %}
  {%- set between %}
    {%- for character in delimiter_text | trim("'") %}
      {{- '\\\\\\' if character == '\\' else '\\\\' ~ character if character in '^$.|?*+()[]{}' else character }}
    {%- endfor %}
  {%- endset -%}
  regexp_substr({{ joined }}, '([^{{ between }}]+{{ between }}){1,{{ limit_num - 1 }}}[^{{ between }}]+')
{%- endmacro %}

{% macro redshift__current_timestamp() %}getdate(){% endmacro %}
{% macro redshift__snapshot_get_time() %}{{ current_timestamp() }}::timestamp{% endmacro %}
{% macro redshift__current_timestamp_backcompat() %}getdate(){% endmacro %}
{% macro redshift__current_timestamp_in_utc_backcompat() %}getdate(){% endmacro %}

{# These undo what Redshift would inherit from PostgreSQL. #}
{% macro redshift__dateadd() %}{{ dbt.default__dateadd(*varargs, **kwargs) }}{% endmacro %}
{% macro redshift__datediff() %}{{ dbt.default__datediff(*varargs, **kwargs) }}{% endmacro %}
{% macro redshift__last_day(date, datepart) %} {{ dbt.default_last_day(date, datepart) }} {% endmacro %}
