{% macro trino__type_string() %}varchar{% endmacro %}
{% macro trino__type_int() %}integer{% endmacro %}
{% macro trino__type_float() %}double{% endmacro %}
{% macro trino__type_numeric() %}decimal(28, 6){% endmacro %}
{% macro trino__safe_cast(field, type) %}try_cast({{ field }} as {{ type }}){% endmacro %}

{% macro trino__hash(field) %}lower(to_hex(md5(to_utf8(cast({{ field }} as varchar))))){% endmacro %}
{% macro trino__right(string_text, length_expression) %}{{ _right_by_substr(string_text, length_expression) }}{% endmacro %}

{% macro trino__split_part(string_text, delimiter_text, part_number) %}
  {{ _split_part_from_either_end(string_text, delimiter_text, part_number) }}
{% endmacro %}

{% macro trino__any_value(expression) %}min({{ expression }}){% endmacro %}
{% macro trino__array_append(array, new_element) %}{{ _append_by_concat(array, new_element) }}{% endmacro %}
{% macro trino__array_concat(array_1, array_2) %}concat({{ array_1 }}, {{ array_2 }}){% endmacro %}
{% macro trino__array_construct(inputs, data_type) %}{{ 'array[' ~ inputs | join(', ') ~ ']' if inputs else 'null' }}{% endmacro %}

{% macro trino__listagg(measure, delimiter_text, order_by_clause, limit_num) %}
  {{ _join_array('array_agg(' ~ measure ~ ' ' ~ (order_by_clause or '') ~ ')', delimiter_text, limit_num) }}
{% endmacro %}

{% macro trino__current_timestamp() %}current_timestamp{% endmacro %}

{% macro trino__dateadd(datepart, interval, from_date_or_timestamp) -%}
  date_add('{{ datepart }}', {{ interval }}, {{ from_date_or_timestamp }})
{%- endmacro %}

{# Most units are counted as so many of a larger one, plus the difference in their own field. #}
{% macro trino__datediff(first_date, second_date, datepart) %}
  {%- set from, to = 'CAST(' ~ first_date ~ ' AS TIMESTAMP)', 'CAST(' ~ second_date ~ ' AS TIMESTAMP)' %}
  {%- set difference = datepart ~ '(' ~ to ~ ') - ' ~ datepart ~ '(' ~ from ~ ')' %}
  {%- set within = {'quarter': ('year', 4), 'month': ('year', 12), 'hour': ('day', 24), 'minute': ('hour', 60), 'second': ('minute', 60)} %}
  {%- if datepart == 'year' -%} ({{ difference }})
  {%- elif datepart == 'day' -%} ((to_milliseconds((CAST({{ to }} AS DATE) - CAST({{ from }} AS DATE)))) / 86400000)
  {%- elif datepart == 'millisecond' -%} (to_milliseconds(({{ to }} - {{ from }})))
  {%- elif datepart == 'week' -%}
    ({{ datediff(first_date, second_date, 'day') }} / 7 + {{ _week_boundary(first_date, second_date, 'dow(' ~ from ~ ')', 'dow(' ~ to ~ ')') }})
  {%- elif datepart in within %}
    {%- set larger, size = within[datepart] %}
    {%- set whole = datediff(first_date, second_date, larger) ~ ' * ' ~ size %}
    {%- if larger == 'year' %}({{ whole }}) + {{ difference }}{% else %}({{ whole }} + {{ difference }}){% endif %}
  {%- elif execute %}{{ _no_such_datepart('datediff', datepart) }}
  {%- endif %}
{%- endmacro %}

{% macro trino__date_spine(datepart, start_date, end_date) %}
  {%- set count = dbt.get_intervals_between(start_date, end_date, datepart) %}
  {{ _spine(datepart, count, 'cast(' ~ start_date ~ ' as date)', 'cast(' ~ end_date ~ ' as date)') }}
{% endmacro %}

{% macro trino__snapshot_hash_arguments(args) -%}
  lower(to_hex(md5(to_utf8(concat({% for value in args %}{{ ", '|', " if not loop.first }}coalesce(cast({{ value }} as varchar), ''){% endfor %})))))
{%- endmacro %}
