{# The date functions are those of SQL warehouses, and of runtimes since 10.4. #}

{% macro databricks__dateadd(datepart, interval, from_date_or_timestamp) -%}
  timestampadd({{ datepart }}, {{ interval }}, {{ from_date_or_timestamp }})
{%- endmacro %}

{% macro databricks__datediff(first_date, second_date, datepart) -%}
  timestampdiff({{ datepart }}, {{ date_trunc(datepart, first_date) }}, {{ date_trunc(datepart, second_date) }})
{%- endmacro %}

{# split takes a pattern, so the delimiter may need a backslash. #}
{% macro databricks__split_part(string_text, delimiter_text, part_number) %}
  {%- set offset = _part_from_end(string_text, delimiter_text, part_number, 0) if part_number < 0 else [part_number - 1, 0] | max %}
  get(split({{ string_text }},
    case when regexp_extract({{ delimiter_text }}, '([^A-Za-z0-9])(.*)', 1) != '_' then concat('\\', {{ delimiter_text }}) else {{ delimiter_text }} end
  ), {{ offset }})
{% endmacro %}
