{% macro duckdb__any_value(expression) %}arbitrary({{ expression }}){% endmacro %}

{% macro duckdb__split_part(string_text, delimiter_text, part_number) %}
  string_split({{ string_text }}, {{ delimiter_text }})[{{ part_number }}]
{% endmacro %}

{% macro duckdb__listagg(measure, delimiter_text, order_by_clause, limit_num) %}
  {%- set ordering = order_by_clause or '' %}
  {% if limit_num %} list_aggr((array_agg({{ measure }} {{ ordering }}))[1:{{ limit_num }}], 'string_agg', {{ delimiter_text }})
  {%- else %} string_agg({{ measure }}, {{ delimiter_text }} {{ ordering }})
  {%- endif %}
{%- endmacro %}

{% macro duckdb__generate_series(upper_bound) %}
  select generate_series as generated_number from generate_series(1, {{ upper_bound }})
{% endmacro %}

{% macro duckdb__current_timestamp() %}now(){% endmacro %}
{% macro duckdb__snapshot_get_time() %}{{ current_timestamp() }}::timestamp{% endmacro %}
{% macro duckdb__last_day(date, datepart) %}{{ _last_day_without_quarters(date, datepart) }}{% endmacro %}

{% macro duckdb__dateadd(datepart, interval, from_date_or_timestamp) %}
  {%- set unit, count = datepart | lower, 'cast(' ~ interval ~ ' as bigint)' %}
  {%- if unit == 'quarter' %}{% set unit, count = 'month', '(' ~ count ~ ' * 3)' %}
  {%- elif unit == 'week' %}{% set unit, count = 'day', '(' ~ count ~ ' * 7)' %}
  {%- endif %}
  ({{ from_date_or_timestamp }} + {{ count }} * interval 1 {{ unit }})
{%- endmacro %}

{% macro duckdb__datediff(first_date, second_date, datepart) %}
  {% if datepart == 'week' %} {{ _weeks_between(first_date, second_date, '//') }}
  {% else %} (date_diff('{{ datepart }}', {{ first_date }}::timestamp, {{ second_date }}::timestamp))
  {% endif %}
{% endmacro %}
