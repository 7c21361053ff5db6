models:
  - name: stg_customers
    columns:
      - name: customer_id
        data_tests: [unique, not_null]
  - name: stg_products
    columns:
      - name: product_id
        data_tests: [unique]
  - name: orders
    description: One row for each order.
    columns:
      - name: amount
        data_tests: [not_null]
  - name: daily_revenue
    columns:
      - name: ordered_on
        data_tests: [unique]
  - name: customer_value
    columns:
      - name: customer_id
        data_tests: [unique]

exposures:
  - name: revenue_dashboard
    type: dashboard
    owner:
      name: Finance
    depends_on:
      - ref('daily_revenue')
