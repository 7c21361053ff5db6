{% macro postgres__any_value(expression) %}min({{ expression }}){% endmacro %}

{% macro postgres__split_part(string_text, delimiter_text, part_number) %}
  {{ _split_part_from_either_end(string_text, delimiter_text, part_number) }}
{% endmacro %}

{% macro postgres__listagg(measure, delimiter_text, order_by_clause, limit_num) %}
  {%- set ordering = order_by_clause or '' %}
  {%- if limit_num -%} array_to_string((array_agg({{ measure }} {{ ordering }}))[1:{{ limit_num }}], {{ delimiter_text }})
  {%- else %} string_agg({{ measure }}, {{ delimiter_text }} {{ ordering }})
  {%- endif %}
{%- endmacro %}

{% macro postgres__current_timestamp() %}now(){% endmacro %}
{% macro postgres__snapshot_get_time() %}{{ current_timestamp() }}::timestamp without time zone{% endmacro %}
{% macro postgres__current_timestamp_backcompat() %} current_timestamp::{{ type_timestamp() }} {% endmacro %}
{% macro postgres__current_timestamp_in_utc_backcompat() %} (current_timestamp at time zone 'utc')::{{ type_timestamp() }} {% endmacro %}
{% macro postgres__last_day(date, datepart) %}{{ _last_day_without_quarters(date, datepart) }}{% endmacro %}

{% macro postgres__dateadd(datepart, interval, from_date_or_timestamp) %}
  {{ from_date_or_timestamp }} + ((interval '1 {{ datepart }}') * ({{ interval }}))
{% endmacro %}

{# Most units are counted as so many of a larger one, plus the difference in their own field. #}
{% macro postgres__datediff(first_date, second_date, datepart) %}
  {%- set within = {
    'quarter': ('year', 4), 'month': ('year', 12), 'hour': ('day', 24), 'minute': ('hour', 60),
    'second': ('minute', 60), 'millisecond': ('minute', 60000), 'microsecond': ('minute', 60000000),
  } %}
  {% if datepart == 'day' %} (({{ second_date }})::date - ({{ first_date }})::date)
  {% elif datepart == 'week' %} {{ _weeks_between(first_date, second_date, '/') }}
  {% elif datepart == 'year' %} ({{ _date_part('year', second_date, 'date') }} - {{ _date_part('year', first_date, 'date') }})
  {% elif datepart in within %}
    {%- set larger, size = within[datepart] %}
    {%- set type = 'date' if larger == 'year' else 'timestamp' %}
    {%- set field = 'floor(%s)' if larger == 'minute' else '%s' -%}
    ({{ datediff(first_date, second_date, larger) }} * {{ size }}
      + {{ field % _date_part(datepart, second_date, type) }} - {{ field % _date_part(datepart, first_date, type) }})
  {% else %}{{ _no_such_datepart('datediff', datepart) }}
  {% endif %}
{% endmacro %}
