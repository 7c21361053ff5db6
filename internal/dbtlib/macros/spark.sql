{# Only what Databricks inherits. #}

{% macro spark__safe_cast(field, type) -%}
  {%- set unquoted = (type | lower).startswith(('struct', 'array', 'map')) -%}
  cast({{ field | trim('"') | trim("'") if unquoted else field }} as {{ type }})
{% endmacro %}

{% macro spark__concat(fields) %}concat({{ fields | join(', ') }}){% endmacro %}
{% macro spark__escape_single_quotes(expression) %}{{ _backslash_quotes(expression) }}{% endmacro %}
{% macro spark__any_value(expression) %}first({{ expression }}){% endmacro %}
{% macro spark__bool_or(expression) %}max({{ expression }}){% endmacro %}
{% macro spark__array_append(array, new_element) %}{{ _append_by_concat(array, new_element) }}{% endmacro %}
{% macro spark__array_concat(array_1, array_2) %}concat({{ array_1 }}, {{ array_2 }}){% endmacro %}
{% macro spark__array_construct(inputs, data_type) %}array({{ inputs | join(', ') }}){% endmacro %}

{# dbt drops the ordering, with a warning. #}
{% macro spark__listagg(measure, delimiter_text, order_by_clause, limit_num) %}
  {{ _join_array('collect_list(' ~ measure ~ ')', delimiter_text, limit_num) }}
{% endmacro %}

{% macro spark__current_timestamp() %}current_timestamp(){% endmacro %}
{% macro spark__date(year, month, day) %}to_date('{{ modules.datetime.date(year, month, day) }}', 'yyyy-MM-dd'){% endmacro %}

{% macro spark__snapshot_hash_arguments(args) -%}
  {{ dbt.default__snapshot_hash_arguments(args) | replace(" as varchar), '')", " as string), '')") }}
{%- endmacro %}

{# Packages written for Spark call this: it fails the query where function(arg) is null and arg is not. #}
{% macro assert_not_null(function, arg) -%}
  {%- set value = function ~ '(' ~ arg ~ ')' %} coalesce({{ value }}, nvl2({{ value }}, assert_true({{ value }} is not null), null))
{% endmacro %}
