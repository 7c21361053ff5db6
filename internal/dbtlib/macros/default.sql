{# Types #}

{% macro default__type_string() %}{{ return(api.Column.translate_type('string')) }}{% endmacro %}
{% macro default__type_timestamp() %}{{ return(api.Column.translate_type('timestamp')) }}{% endmacro %}
{% macro default__type_float() %}{{ return(api.Column.translate_type('float')) }}{% endmacro %}
{% macro default__type_bigint() %}{{ return(api.Column.translate_type('bigint')) }}{% endmacro %}
{% macro default__type_int() %}{{ return(api.Column.translate_type('integer')) }}{% endmacro %}
{% macro default__type_boolean() %}{{ return(api.Column.translate_type('boolean')) }}{% endmacro %}
{% macro default__type_numeric() %}{{ return(api.Column.numeric_type('numeric', 28, 6)) }}{% endmacro %}

{% macro default__cast(field, type) %} cast({{ field }} as {{ type }}) {% endmacro %}
{% macro default__safe_cast(field, type) %} {{ dbt.default__cast(field, type) }} {% endmacro %}
{% macro default__cast_bool_to_text(field) %} {{ _as_text(field) }} {% endmacro %}
{% macro _as_text(value) %}cast({{ value }} as {{ api.Column.translate_type('string') }}){% endmacro %}

{# Text #}

{% macro default__string_literal(value) %}'{{ value }}'{% endmacro %}
{% macro default__escape_single_quotes(expression) %}{{ expression | replace("'", "''") }}{% endmacro %}
{% macro _backslash_quotes(text) %}{{ text | replace("'", "\\'") }}{% endmacro %}
{% macro default__concat(fields) %}{{ fields | join(' || ') }}{% endmacro %}
{% macro default__hash(field) %}md5({{ _as_text(field) }}){% endmacro %}
{% macro default__length(expression) %} length({{ expression }}){% endmacro %}
{% macro default__position(substring_text, string_text) %} position({{ substring_text }} in {{ string_text }}){% endmacro %}
{% macro default__replace(field, old_chars, new_chars) %} replace({{ field }}, {{ old_chars }}, {{ new_chars }}) {% endmacro %}
{% macro default__right(string_text, length_expression) %} right({{ string_text }}, {{ length_expression }}){% endmacro %}
{% macro _empty_at_zero(length, text) %} case when {{ length }} = 0 then '' else {{ text }} end{% endmacro %}
{% macro _right_by_substr(text, length) %}{{ _empty_at_zero(length, 'substr(' ~ text ~ ', -1 * (' ~ length ~ '))') }}{% endmacro %}

{% macro default__split_part(string_text, delimiter_text, part_number) %}
  split_part({{ string_text }}, {{ delimiter_text }}, {{ part_number }})
{% endmacro %}

{# The position of a part that is counted from the end, where the first part is at `origin`. #}
{% macro _part_from_end(text, delimiter, part, origin) -%}
  length({{ text }}) - length(replace({{ text }}, {{ delimiter }}, '')) + {{ origin + 1 }} + {{ part }}
{%- endmacro %}

{% macro _split_part_negative(string_text, delimiter_text, part_number) %}
  {{ dbt.default__split_part(string_text, delimiter_text, _part_from_end(string_text, delimiter_text, part_number, 1)) }}
{% endmacro %}

{% macro _split_part_from_either_end(text, delimiter, part) %}
  {{ (dbt._split_part_negative if part < 0 else dbt.default__split_part)(text, delimiter, part) }}
{% endmacro %}

{# Sets, arrays and aggregates #}

{% macro default__except() %} except {% endmacro %}
{% macro default__intersect() %} intersect {% endmacro %}
{% macro default__equals(expr1, expr2) %}({{ expr1 }} = {{ expr2 }}) {% endmacro %}
{% macro default__any_value(expression) %}any_value({{ expression }}){% endmacro %}
{% macro default__bool_or(expression) %}bool_or({{ expression }}){% endmacro %}
{% macro default__array_append(array, new_element) %}array_append({{ array }}, {{ new_element }}){% endmacro %}
{% macro _append_by_concat(array, element) %}{{ array_concat(array, array_construct([element])) }}{% endmacro %}
{% macro default__array_concat(array_1, array_2) %}array_cat({{ array_1 }}, {{ array_2 }}){% endmacro %}

{% macro default__array_construct(inputs=[], data_type=api.Column.translate_type('integer')) %}
  array[{{ inputs | join(', ') }}]{% if not inputs %}::{{ data_type }}[]{% endif %}
{% endmacro %}

{% macro _within_group(ordering) %}{% if ordering %} within group ({{ ordering }}){% endif %}{% endmacro %}

{% macro default__listagg(measure, delimiter_text="','", order_by_clause=none, limit_num=none) %}
  {%- if not limit_num %} listagg({{ measure }}, {{ delimiter_text }}){{ _within_group(order_by_clause) }}
  {% else -%}
    array_to_string(array_slice(array_agg({{ measure }}){{ _within_group(order_by_clause) }}, 0, {{ limit_num }}), {{ delimiter_text }})
  {%- endif %}
{%- endmacro %}

{% macro _join_array(array, delimiter, limit) %}
  array_join({% if limit %}slice({{ array }}, 1, {{ limit }}){% else %}{{ array }}{% endif %}, {{ delimiter }})
{% endmacro %}

{# Dates #}

{% macro default__current_timestamp() %}{{ exceptions.raise_not_implemented('this adapter has no current_timestamp') }}{% endmacro %}
{% macro default__snapshot_get_time() %} {{ current_timestamp() }} {% endmacro %}
{% macro default__current_timestamp_backcompat() %} current_timestamp::timestamp {% endmacro %}
{% macro default__current_timestamp_in_utc_backcompat() %}{{ return(dbt.current_timestamp_backcompat()) }}{% endmacro %}
{% macro py_current_timestring() %}{{ return(modules.datetime.datetime.now().strftime('%Y%m%d%H%M%S%f')) }}{% endmacro %}

{% macro default__date(year, month, day) %}to_date('{{ modules.datetime.date(year, month, day) }}', 'YYYY-MM-DD'){% endmacro %}
{% macro default__date_trunc(datepart, date) %}date_trunc('{{ datepart }}', {{ date }}){% endmacro %}

{% macro default__dateadd(datepart, interval, from_date_or_timestamp) %}
  dateadd({{ datepart }}, {{ interval }}, {{ from_date_or_timestamp }})
{% endmacro %}

{% macro default__datediff(first_date, second_date, datepart) -%}
  datediff({{ datepart }}, {{ first_date }}, {{ second_date }})
{%- endmacro %}

{# What to add to a count of whole weeks, for a week's boundary that the days left over cross. #}
{% macro _week_boundary(from, to, from_weekday, to_weekday) -%}
  case when {{ from_weekday }} <= {{ to_weekday }}
    then case when {{ from }} <= {{ to }} then 0 else -1 end
    else case when {{ from }} <= {{ to }} then 1 else 0 end
  end
{%- endmacro %}

{% macro _date_part(part, value, type) %}date_part('{{ part }}', ({{ value }})::{{ type }}){% endmacro %}

{% macro _weeks_between(from, to, divide) -%}
  ({{ datediff(from, to, 'day') }} {{ divide }} 7
    + {{ _week_boundary(from, to, _date_part('dow', from, 'timestamp'), _date_part('dow', to, 'timestamp')) }})
{%- endmacro %}

{% macro _no_such_datepart(macro, datepart) %}
  {{ exceptions.raise_compiler_error('%s has no datepart %r on %s' % (macro, datepart, adapter.type())) }}
{% endmacro %}

{# The day before the next period, which starts `count` `unit`s after this one. #}
{% macro _period_end(date, datepart, unit, count) -%}
  cast({{ dbt.dateadd('day', '-1', dbt.dateadd(unit, count, dbt.date_trunc(datepart, date))) }} as date)
{%- endmacro %}

{% macro default_last_day(date, datepart) %}{{ _period_end(date, datepart, datepart, '1') }}{% endmacro %}
{% macro default__last_day(date, datepart) %}{{ dbt.default_last_day(date, datepart) }}{% endmacro %}

{% macro _last_day_without_quarters(date, datepart) -%}
  {{ _period_end(date, datepart, 'month', '3') if datepart == 'quarter' else dbt.default_last_day(date, datepart) }}
{%- endmacro %}

{# Series #}

{% macro default__get_powers_of_two(upper_bound) %}
  {% if not upper_bound > 0 %}{{ exceptions.raise_compiler_error('the upper bound must be positive') }}{% endif %}
  {% for bits in range(1, 100) if 2 ** bits >= upper_bound %}{{ return(bits) }}{% endfor %}
{% endmacro %}

{% macro default__generate_series(upper_bound) %}
  {%- set bits = range(dbt.get_powers_of_two(upper_bound)) %}
  with p as (select 0 as generated_number union all select 1),
  unioned as (
    select {% for bit in bits %}p{{ bit }}.generated_number * power(2, {{ bit }}) + {% endfor %}1 as generated_number
    from {% for bit in bits %}{{ ' cross join ' if bit }}p as p{{ bit }}{% endfor %}
  )
  select * from unioned where generated_number <= {{ upper_bound }} order by generated_number
{% endmacro %}

{% macro default__get_intervals_between(start_date, end_date, datepart) %}
  {% set answer = run_query('select ' ~ dbt.datediff(start_date, end_date, datepart)) if execute %}
  {{ return(answer.rows[0][0] if answer else 1) }}
{% endmacro %}

{% macro _spine(datepart, count, first, last) %}
  with rawdata as ({{ dbt.generate_series(count) }}),
  all_periods as (select ({{ dbt.dateadd(datepart, 'row_number() over (order by 1) - 1', first) }}) as date_{{ datepart }} from rawdata),
  filtered as (select * from all_periods where date_{{ datepart }} <= {{ last }})
  select * from filtered
{% endmacro %}

{% macro default__date_spine(datepart, start_date, end_date) %}
  {{ _spine(datepart, dbt.get_intervals_between(start_date, end_date, datepart), start_date, end_date) }}
{% endmacro %}

{# Helpers that models borrow from materializations #}

{% macro get_quoted_csv(column_names) -%}
  {% for name in column_names %}{{ ', ' if not loop.first }}{{ adapter.quote(name) }}{% endfor %}
{%- endmacro %}

{% macro default__snapshot_hash_arguments(args) -%}
  md5({% for value in args %}{{ " || '|' || " if not loop.first }}coalesce(cast({{ value }} as varchar), ''){% endfor %})
{%- endmacro %}

{% macro make_hook_config(sql, inside_transaction) %} {{ tojson({'sql': sql, 'transaction': inside_transaction}) }} {% endmacro %}
{% macro before_begin(sql) %}{{ make_hook_config(sql, false) }}{% endmacro %}
{% macro in_transaction(sql) %}{{ make_hook_config(sql, true) }}{% endmacro %}
{% macro after_commit(sql) %}{{ make_hook_config(sql, false) }}{% endmacro %}

{% macro set_sql_header(config) %}{{ config.set('sql_header', caller()) }}{% endmacro %}

{# Generic tests. Each selects the rows that break its rule. #}

{% macro should_store_failures() %}
  {% set chosen = config.get('store_failures') %}
  {{ return(flags.STORE_FAILURES if chosen is none else chosen) }}
{% endmacro %}

{% macro default__test_not_null(model, column_name) %}
  select {{ '*' if should_store_failures() else column_name }} from {{ model }} where {{ column_name }} is null
{% endmacro %}

{% macro default__test_unique(model, column_name) %}
  select {{ column_name }} as unique_field, count(*) as n_records
  from {{ model }} where {{ column_name }} is not null
  group by {{ column_name }} having count(*) > 1
{% endmacro %}

{% macro default__test_accepted_values(model, column_name, values, quote=true) %}
  {%- set mark = "'" if quote else '' %}
  with all_values as (select {{ column_name }} as value_field, count(*) as n_records from {{ model }} group by {{ column_name }})
  select * from all_values
  where value_field not in ({% for value in values %}{{ ', ' if not loop.first }}{{ mark ~ value ~ mark }}{% endfor %})
{% endmacro %}

{% macro default__test_relationships(model, column_name, to, field) %}
  with child as (select {{ column_name }} as from_field from {{ model }} where {{ column_name }} is not null),
  parent as (select {{ field }} as to_field from {{ to }})
  select from_field from child left join parent on child.from_field = parent.to_field where parent.to_field is null
{% endmacro %}
